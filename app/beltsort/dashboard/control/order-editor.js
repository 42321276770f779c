// Lets a person rearrange the belt and take samples off it. A sample that is taken off keeps its
// row, as the gap that it leaves, so the list has the belt's own positions until the gaps are closed.
// Samples that were taken off earlier come last, where they can be put back.

import { sampleName } from "../belt/order-list.js";
import { fill, h, row, setEnabled, setText, table } from "../parts/dom.js";
import { listed, number, wholeNumber } from "../parts/words.js";
import { slides } from "./gaps.js";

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
  #edited = false;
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

  // The first argument is what `Belt.at` gives.
  begin({ samples, order, removed }, position, draft) {
    const column = (all, key) => all.concat(removed.map((sample) => String(sample[key] ?? "")));
    const origins = samples.origins.concat(removed.map(({ origin }) => origin));
    this.samples = {
      origins,
      ids: column(samples.ids, "id"),
      heights: column(samples.heights, "height"),
    };
    this.earlier = removed.map((_, offset) => order.length + offset);
    // A draft goes by origin, since the indexes depend on when the belt was fetched.
    const indexOf = new Map(draft && origins.map((origin, index) => [origin, index]));
    const indexes = (list) => list?.map((origin) => indexOf.get(origin));
    this.order = indexes(draft?.order) ?? [...order, ...this.earlier];
    this.removed = new Set(indexes(draft?.removed) ?? this.earlier);
    this.#edited = Boolean(draft);
    this.#show(position - 2);
  }

  draft() {
    if (!this.#edited) return null;
    return { order: this.#origins(this.order), removed: this.#origins([...this.removed]) };
  }

  // Whether the list is just this order, with nothing taken off or put back.
  gives(order) {
    const kept = this.#kept;
    return kept.length === order.length && kept.every((index, at) => index === order[at]);
  }

  // What is to be done at the belt, so that it lies as the answer says.
  steps(gapsStay) {
    const { samples, removed, earlier } = this;
    const name = (index) => sampleName(samples, index);
    const off = [...removed].filter((index) => !earlier.includes(index));
    const slots = this.#slots;
    const back = earlier.filter((index) => !removed.has(index));
    return [
      ...(off.length ? [`Take ${listed(off.map(name))} off the belt.`] : []),
      ...back.map((index) => `Put ${name(index)} back on position ${slots.indexOf(index) + 1}.`),
      ...(gapsStay ? [] : slides(samples, slots, removed)),
    ];
  }

  answer(gapsStay) {
    const slots = this.#slots.map((index) => (this.removed.has(index) ? null : index));
    const belt = this.#origins(gapsStay ? slots : this.#kept);
    return { belt, removed: this.#origins([...this.removed]) };
  }

  // The belt, with the samples that are being taken off still in their places.
  get #slots() {
    return this.order.filter((index) => !(this.removed.has(index) && this.earlier.includes(index)));
  }

  get #kept() {
    return this.order.filter((index) => !this.removed.has(index));
  }

  #origins(indexes) {
    return indexes.map((index) => this.samples.origins[index] ?? null);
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
      const wanted = wholeNumber(position.value) - 1;
      if (!(wanted in this.order)) {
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
    this.#edited = true;
    const at = wanted in this.order ? wanted : from;
    this.order.splice(at, 0, ...this.order.splice(from, 1));
    return at;
  }

  #toggle(index) {
    if (!this.removed.delete(index)) this.removed.add(index);
    this.#edited = true;
    this.#reveal(this.order.indexOf(index), ".take");
  }

  #find(text) {
    if (!text) return;
    let at = this.order.findIndex((index) => sampleName(this.samples, index) === text);
    if (at < 0 && wholeNumber(text) <= this.order.length) at = text - 1;
    if (at >= 0) this.#reveal(at, "input");
    else setText(this.#range, `No “${text}” is on the belt`);
  }

  #reveal(at, on) {
    const inView = at >= this.#first && at < this.#first + PAGE;
    this.#show(inView ? this.#first : at - 2, { at, on });
  }
}
