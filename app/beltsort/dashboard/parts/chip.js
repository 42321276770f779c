// A state as a word, a shape and a colour. Out of touch, it is only what was last seen.

import { h, setText } from "./dom.js";
import { stateName } from "./terms.js";

export class Chip {
  element = h("span.chip");

  show(state, live) {
    this.element.dataset.state = live ? state : "unknown";
    setText(this.element, live ? stateName(state) : `Last seen: ${stateName(state).toLowerCase()}`);
  }
}
