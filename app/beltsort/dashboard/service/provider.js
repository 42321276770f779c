// Signs in at the lab's OpenID Connect provider, and renews the sign-in before it runs out.

import { request } from "./api.js";
import { onPoll, pollNow } from "./poll.js";
import { isSignedIn, remember, remembered, setToken, token } from "./token.js";

const HERE = location.origin + location.pathname;
const RETRY_MS = 10000;

// Where to sign in, with the secrets of one try. It is null if the service has no provider.
export const beginning = () => request("sign-in", { query: { redirect_uri: HERE } });

export function leaveFor({ url, ...secrets }) {
  remember("flow", { ...secrets, hash: location.hash });
  location.assign(url);
}

// Takes the provider's answer out of the address, if this page was opened with one.
export async function comeBack() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  const flow = remembered("flow");
  remember("flow", null);
  history.replaceState(null, "", HERE + (flow?.hash ?? ""));
  dispatchEvent(new HashChangeEvent("hashchange"));
  // Otherwise a link could sign this tab in as someone else.
  if (answer.get("state") !== flow?.state) throw new Error("That sign-in was not begun here.");
  if (!answer.has("code")) {
    const why = answer.get("error_description") ?? answer.get("error");
    throw new Error(`The provider refused the sign-in: ${why}`);
  }
  const { code_verifier } = flow;
  keep(await redeem({ code: answer.get("code"), code_verifier, redirect_uri: HERE }));
  pollNow();
}

const redeem = (json) => request("sign-in", { method: "POST", json });

function keep({ token: given, seconds, refresh_token }) {
  setToken(given);
  remember("session", { token: given, refresh_token, renewAt: Date.now() + seconds * 500 });
}

// A renewal that fails leaves the old token in place, since STOP needs it.
onPoll(async () => {
  const session = remembered("session");
  if (!isSignedIn() || !session.refresh_token || Date.now() < session.renewAt) return;
  remember("session", { ...session, renewAt: Date.now() + RETRY_MS });
  try {
    const renewed = await redeem({ refresh_token: session.refresh_token });
    if (token() === session.token) keep(renewed);
  } catch ({ code }) {
    const refused = ["unauthorized", "forbidden"].includes(code);
    if (refused && token() === session.token) remember("session", { token: session.token });
  }
});
