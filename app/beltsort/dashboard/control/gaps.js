// Says how to close the gaps that samples leave when they are taken off, and has that confirmed.
// The arm counts positions from 1, so with a gap left open it would turn the wrong samples.

import { sampleName } from "../belt/order-list.js";
import { fill, h, setShown, setText } from "../parts/dom.js";
import { number, stretch } from "../parts/words.js";

// `slots` is the belt with the `removed` samples still in their places.
export function slides(samples, slots, removed) {
  const steps = [];
  let gaps = 0;
  for (let at = 0; at < slots.length; at++) {
    if (removed.has(slots[at])) {
      gaps += 1;
    } else if (gaps) {
      const from = at;
      while (at + 1 < slots.length && !removed.has(slots[at + 1])) at += 1;
      const [first, last] = [from, at].map((slot) => sampleName(samples, slots[slot]));
      const places = (by) => stretch([from + 1 - by, at + 1 - by]);
      steps.push(
        from === at
          ? `Slide ${first} from position ${number(at + 1)} to ${number(at + 1 - gaps)}.`
          : `Slide ${first} through ${last} from positions ${places(0)} onto ${places(gaps)}.`,
      );
    }
  }
  return steps;
}

export class GapClosing {
  #steps = h("ul");
  #done = h("input", { type: "checkbox", onchange: () => this.onChange() });
  #claim = h("span");
  #shown = "";
  element = h(
    "div.callout.warn.stack.gaps",
    { hidden: true },
    this.#steps,
    h("label.check", {}, this.#done, this.#claim),
  );

  constructor(onChange) {
    this.onChange = onChange;
  }

  get isOpen() {
    return Boolean(this.#shown) && !this.#done.checked;
  }

  // The tick holds only for the steps that it was given for.
  show(steps, gapsStay = false) {
    setText(this.#claim, `I have done this${gapsStay ? "" : ", and the belt has no gaps"}`);
    setShown(this.element, steps.length > 0);
    if (steps.join("\n") === this.#shown) return;
    this.#shown = steps.join("\n");
    this.#done.checked = false;
    fill(
      this.#steps,
      steps.map((step) => h("li", {}, step)),
    );
  }
}
