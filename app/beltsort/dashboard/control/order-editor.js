// Lets a person rearrange the belt and take samples off it. A sample that is taken off keeps its
// row, as the gap that it leaves, so the list has the belt's own positions until the gaps are closed.

import { sampleName } from "../belt/order-list.js";
import { fill, h, row, setEnabled, setText, table } from "../parts/dom.js";
import { number } from "../parts/words.js";
import { slides, takenOff } from "./gaps.js";

const PAGE = 25;

export class OrderEditor {
  #rows = h("tbody");
  #range = h("span.soft", { role: "status" });
  #earlier = h("button.quiet", { onclick: () => this.#show(this.#first - PAGE) }, "Earlier");
  #later = h("button.quiet", { onclick: () => this.#show(this.#first + PAGE) }, "Later");
  #search = h("input", {
    type: "search",
    placeholder: "Find an id or a position",
    "aria-label": "Find an id or a position",
    onchange: () => this.#find(this.#search.value.trim()),
  });
  // Set while a field shows a position that the list does not have.
  fault = null;
  isEdited = false;
  #first = 0;
  element = h(
    "div.stack.editor",
    { tabindex: -1 },
    h("div.buttons", {}, this.#search, this.#range, this.#earlier, this.#later),
    h("div.scroller", {}, table(["Position", "Id", "Origin", "Height", "Change"], this.#rows)),
  );

  // `onChange` is called whenever the list, or whether it can be sent, may have changed.
  constructor(onChange) {
    this.onChange = onChange;
  }

  begin(samples, order, position) {
    Object.assign(this, { samples, order: Array.from(order), removed: new Set(), isEdited: false });
    this.#show(position - 2);
  }

  // Whether the list is just this order, with nothing taken off.
  gives(order) {
    return !this.removed.size && this.order.every((index, at) => index === order[at]);
  }

  // What is to be done at the belt, so that it lies as the answer says.
  steps() {
    const { samples, order, removed } = this;
    if (!removed.size) return [];
    return [
      `Take ${takenOff(samples, [...removed])} off the belt.`,
      ...slides(samples, order, removed),
    ];
  }

  answer() {
    const origins = (indexes) => indexes.map((index) => this.samples.origins[index]);
    const kept = this.order.filter((index) => !this.removed.has(index));
    return { belt: origins(kept), removed: origins([...this.removed]) };
  }

  #show(first, focus) {
    const { order } = this;
    this.#first = Math.max(0, Math.min(first, order.length - PAGE));
    const page = order.slice(this.#first, this.#first + PAGE);
    const hadFocus = this.#rows.contains(document.activeElement);
    fill(
      this.#rows,
      page.map((index, offset) => this.#row(index, this.#first + offset)),
    );
    const shown = `${number(this.#first + 1)} to ${number(this.#first + page.length)}`;
    setText(
      this.#range,
      page.length ? `Positions ${shown} of ${number(order.length)}` : "The belt is empty",
    );
    setEnabled(this.#earlier, this.#first > 0);
    setEnabled(this.#later, this.#first + PAGE < order.length);
    this.#earlier.hidden = this.#later.hidden = this.#search.hidden = order.length <= PAGE;
    this.#complain(null);
    const control =
      focus?.on && this.#rows.children[focus.at - this.#first]?.querySelector(focus.on);
    if (control) control.focus();
    else if (hadFocus) this.element.focus({ preventScroll: true });
  }

  #complain(text) {
    this.fault = text;
    this.onChange();
  }

  #row(index, at) {
    const { ids, origins, heights } = this.samples;
    const name = sampleName(this.samples, index);
    const button = (kind, text, label, onclick) =>
      h(`button.${kind}`, { "aria-label": label, onclick }, text);
    const position = h("input", {
      inputmode: "numeric",
      value: at + 1,
      "aria-label": `Position of ${name}`,
    });
    position.addEventListener("change", () => {
      const wanted = /^\d+$/.test(position.value.trim()) ? position.value - 1 : -1;
      if (wanted < 0 || wanted >= this.order.length) {
        position.setAttribute("aria-invalid", true);
        return this.#complain(`Give ${name} a position from 1 to ${number(this.order.length)}.`);
      }
      const placed = this.#place(index, wanted);
      // The row can't be replaced from inside its own field's event.
      setTimeout(() => this.#reveal(placed, document.activeElement === position && "input"));
    });
    const change = this.removed.has(index) ? "Put back" : "Take off";
    const buttons = h(
      "div.buttons",
      {},
      button("up", "↑", `Move ${name} earlier`, () => this.#nudge(index, -1, ".up")),
      button("down", "↓", `Move ${name} later`, () => this.#nudge(index, 1, ".down")),
      button(
        "take",
        change,
        `${change} ${name}`,
        (event) => event.detail > 1 || this.#toggle(index),
      ),
    );
    const line = row(position, ids[index] || "–", `#${origins[index]}`, heights[index], buttons);
    line.classList.toggle("off", this.removed.has(index));
    return line;
  }

  #nudge(index, by, on) {
    this.#reveal(this.#place(index, this.order.indexOf(index) + by), on);
  }

  #place(index, wanted) {
    const from = this.order.indexOf(index);
    if (from < 0) return 0;
    this.isEdited = true;
    const at = wanted >= 0 && wanted < this.order.length ? wanted : from;
    this.order.splice(at, 0, ...this.order.splice(from, 1));
    return at;
  }

  #toggle(index) {
    if (!this.removed.delete(index)) this.removed.add(index);
    this.isEdited = true;
    this.#reveal(this.order.indexOf(index), ".take");
  }

  #find(text) {
    if (!text) return;
    let at = this.order.findIndex((index) => sampleName(this.samples, index) === text);
    if (at < 0 && /^\d+$/.test(text) && text <= this.order.length) at = text - 1;
    if (at >= 0) this.#reveal(at, "input");
    else setText(this.#range, `No “${text}” is on the belt`);
  }

  #reveal(at, on) {
    const inView = at >= this.#first && at < this.#first + PAGE;
    this.#show(inView ? this.#first : at - 2, { at, on });
  }
}
