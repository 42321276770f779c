// Asks for a token when the service wants one, and says what it does not allow.

import { byId, fill, h, setNote } from "../parts/dom.js";
import { Panel } from "../parts/panel.js";
import { request } from "../service/api.js";
import { lab, mayStop, me, onPoll, pollNow } from "../service/poll.js";
import { forgetToken, setToken, token } from "../service/token.js";

const field = h("input", { type: "password", autocomplete: "off", spellcheck: "false" });
const keep = h("input", { type: "checkbox" });
const fault = h("p.callout.bad", { role: "alert", hidden: true });
const forget = h("button", { onclick: forgetToken }, "Forget the token");
const panel = new Panel("Token", "narrow", { onClose: () => (field.value = "") });

fill(
  panel.body,
  h(
    "p.soft",
    {},
    "A viewer's token watches and plans. A submitter's also submits. An operator's also controls and stops arms.",
  ),
  h("label.field", {}, "Access token", field),
  h("label.check", {}, keep, "Keep it on this device"),
  fault,
);
fill(panel.foot, forget, h("button.primary", { onclick: useToken }, "Sign in"));
byId("token").addEventListener("click", ask);

function ask() {
  setNote(fault, lab.link === "locked" && token() && lab.problem.message);
  forget.hidden = !token();
  panel.open(field);
}

async function useToken() {
  const value = field.value.trim();
  if (!/^[ -~]+$/.test(value))
    return setNote(fault, "Paste the token just as it was given to you.");
  try {
    // Tried first, so that a slip does not replace a token that can still stop an arm.
    await request("v1/me", { bearer: value });
  } catch (problem) {
    return setNote(fault, problem.message);
  }
  setToken(value, keep.checked);
  panel.close();
  pollNow();
}

function limitsOf({ name, role }) {
  const limits = mayStop()
    ? "STOP works, but not all of the other controls."
    : "STOP and the controls won't work. In danger, use the wired emergency stop.";
  return role !== "operator" && `Signed in as “${name}”, a ${role}. ${limits}`;
}

let wasLocked = false;
onPoll(() => {
  const locked = lab.link === "locked";
  byId("token").hidden = !locked && !token();
  setNote(byId("who"), !locked && me()?.name !== "local" && me()?.name);
  setNote(byId("viewer"), me() && limitsOf(me()));
  if (locked && !wasLocked && !panel.isOpen) ask();
  wasLocked = locked;
});
