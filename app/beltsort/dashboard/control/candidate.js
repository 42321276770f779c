// One of the two ways the belt may lie after a move in doubt.

import { Chart } from "../belt/chart.js";
import { fill, h, row, table } from "../parts/dom.js";
import { counted, number, stretch } from "../parts/words.js";

// A long stretch is told from its reverse by its ends.
const END_ROWS = 5;

export class Candidate {
  #chart = new Chart();
  #rows = h("tbody");

  // A click anywhere on it picks the `radio`.
  constructor(title, radio) {
    this.title = title;
    const list = table(["Position", "Id", "Origin", "Height"], this.#rows);
    this.element = h(
      "div.candidate",
      { onclick: () => radio.click() },
      h("h3", {}, title),
      this.#chart.element,
      h("div.scroller", {}, list),
    );
  }

  show(samples, order, move) {
    const [a, b] = move;
    const rows = [];
    for (let position = a; position <= b; position++) {
      const hidden = b - a + 1 - 2 * END_ROWS;
      if (position === a + END_ROWS && hidden > 2) {
        rows.push(h("tr", {}, h("td.gap", { colspan: 4 }, `${counted(hidden, "sample")} between`)));
        position += hidden;
      }
      const index = order[position - 1];
      const { ids, origins, heights } = samples;
      rows.push(row(number(position), ids[index] || "–", `#${origins[index]}`, heights[index]));
    }
    fill(this.#rows, rows);
    this.#chart.show({ samples, order, move, tag: `Positions ${stretch(move)}` }, `${this.title}.`);
  }
}
