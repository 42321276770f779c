// Buttons that act, and the dialog that asks before an act that can't be taken back.

import { fill, h, isEnabled } from "./dom.js";
import { Panel } from "./panel.js";
import { isRepeat } from "./pointer.js";
import { capital } from "./terms.js";

// It does nothing while it is off or still at work.
export function actionButton(name, text, work) {
  const button = h(name, {}, text);
  button.addEventListener("click", async (event) => {
    if (isRepeat(event) || !isEnabled(button) || button.hasAttribute("aria-busy")) return;
    button.setAttribute("aria-busy", true);
    try {
      await work();
    } finally {
      button.removeAttribute("aria-busy");
    }
  });
  return button;
}

// The answers to a refusal's question.
export function choiceButtons(choices, choose) {
  const button = (choice) => h("button", { onclick: () => choose(choice) }, capital(choice.label));
  return h("div.buttons.choices", {}, choices.map(button));
}

// The focus begins on the way out, or in the `field` if there is one.
export function ask({ title, body, field, no = "Not now", yes, then }) {
  const panel = new Panel(title, "narrow", { onClose: () => panel.element.remove() });
  const decline = h("button", { onclick: () => panel.close() }, no);
  const confirm = actionButton("button.danger.confirm", yes, () => {
    panel.close();
    return then();
  });
  fill(panel.body, body);
  fill(panel.foot, decline, confirm);
  panel.open(field ?? decline);
}
