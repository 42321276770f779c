// A belt as a list of positions with their ids, and the samples that were taken off it.

import { fill, h, setEnabled, setNote, setText } from "../parts/dom.js";
import { number, stretch } from "../parts/words.js";

const PAGE = 200;

export const sampleName = ({ ids, origins, heights }, index) =>
  ids[index] || `#${origins[index]}${heights[index] ? "" : ", no sample"}`;

export function positionCell(position, name, detail) {
  const parts = [h("span.place", {}, number(position)), h("bdi", {}, name)];
  return h("li", {}, parts, h("small", {}, detail));
}

export class OrderList {
  #title = h("h3");
  #cells = h("ol.positions", { "aria-label": "Order" });
  #range = h("span.soft");
  #earlier = h("button.quiet", { onclick: () => this.#turn(-PAGE) }, "Earlier");
  #later = h("button.quiet", { onclick: () => this.#turn(PAGE) }, "Later");
  #pager = h("div.buttons", {}, this.#range, this.#earlier, this.#later);
  #removed = h("p.callout.warn", { hidden: true });
  #first = 0;
  #lie = null;
  element = h("div.stack", { hidden: true }, this.#title, this.#removed, this.#cells, this.#pager);

  // `lie` is what `Belt.at` gives, or null.
  show(lie, title) {
    this.element.hidden = !lie;
    const same = lie?.order === this.#lie?.order;
    this.#lie = lie;
    if (!lie) return void (this.#first = 0);
    setText(this.#title, title);
    const names = lie.removed.map(({ id, origin }) => id || `#${origin}`);
    setNote(this.#removed, names.length > 0 && `Taken off: ${names.join(", ")}`);
    if (!same) this.#turn(0);
  }

  #turn(by) {
    const { samples, order } = this.#lie;
    if (this.#first + by >= 0 && this.#first + by < order.length) this.#first += by;
    const page = Array.from(order.subarray(this.#first, this.#first + PAGE), (index, offset) =>
      positionCell(this.#first + offset + 1, sampleName(samples, index), samples.heights[index]),
    );
    fill(this.#cells, page);
    const shown = stretch([this.#first + 1, this.#first + page.length]);
    setText(this.#range, `Positions ${shown} of ${number(order.length)}`);
    setEnabled(this.#earlier, this.#first > 0);
    setEnabled(this.#later, this.#first + PAGE < order.length);
    this.#pager.hidden = order.length <= PAGE;
  }
}
