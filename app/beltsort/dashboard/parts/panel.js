// A dialog over the arms. It is never modal, because that would put STOP out of reach.
// One that opens over another hides it until it closes, so that nobody's work is lost.

import { byId, h } from "./dom.js";
import { isInLineWithPointer } from "./pointer.js";

const stack = [];

export class Panel {
  #opener = null;
  #keep = h("button", { onclick: () => this.#stay() }, "Keep working");
  #loss = h("p");
  #discard = h(
    "div.callout.warn",
    { role: "alert", hidden: true },
    this.#loss,
    h("div.buttons", {}, this.#keep, h("button", { onclick: () => this.close() }, "Discard it")),
  );

  // While `holdsWork` is true, Close and Escape ask first, and add the words of `ifLost`.
  constructor(title, size, { onClose = () => {}, holdsWork = () => false, ifLost = "" } = {}) {
    Object.assign(this, { onClose, holdsWork });
    this.#loss.textContent = `What you entered here is not recorded yet. ${ifLost}`;
    this.body = h("div.panel-body");
    // What is put here stays in view, however far the body is scrolled.
    this.notes = h("div.panel-notes", {}, this.#discard);
    this.foot = h("footer.panel-foot");
    const close = h("button.quiet", { onclick: () => this.leave() }, "Close");
    this.element = h(
      `section.panel.${size}`,
      { role: "dialog", "aria-label": title, tabindex: -1, hidden: true },
      h("header.panel-head", {}, h("h2", {}, title), close),
      this.body,
      this.notes,
      this.foot,
    );
    byId("panels").append(this.element);
  }

  get isOpen() {
    return stack.includes(this);
  }

  open(focus = this.element) {
    if (this.isOpen) stack.splice(stack.indexOf(this), 1);
    else this.#opener = document.activeElement;
    stack.at(-1)?.element.toggleAttribute("hidden", true);
    stack.push(this);
    showTop();
    this.#avoidPointer();
    focus.focus();
  }

  leave() {
    if (!this.#discard.hidden) return this.#stay();
    if (!this.holdsWork()) return this.close();
    this.#discard.hidden = false;
    this.#keep.focus();
  }

  close() {
    if (!this.isOpen) return;
    const onTop = stack.at(-1) === this;
    stack.splice(stack.indexOf(this), 1);
    this.element.hidden = this.#discard.hidden = true;
    showTop();
    if (onTop) {
      (stack.at(-1)?.element ?? byId("main")).focus({ preventScroll: true });
      this.#opener?.focus({ preventScroll: true });
    }
    this.onClose();
  }

  #stay() {
    this.#discard.hidden = true;
    this.element.focus();
  }

  // A second click must not confirm what the first only opened, so the button changes sides.
  #avoidPointer() {
    this.foot.classList.remove("mirrored");
    const box = this.foot.querySelector(".confirm")?.getBoundingClientRect();
    this.foot.classList.toggle("mirrored", Boolean(box) && isInLineWithPointer(box));
  }
}

function showTop() {
  stack.at(-1)?.element.toggleAttribute("hidden", false);
  byId("panels").hidden = !stack.length;
  byId("main").inert = stack.length > 0;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stack.at(-1)?.leave();
});
