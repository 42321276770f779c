// Shows a plan's outline, and how its sheet was read.

import { Chart } from "../belt/chart.js";
import { describeSource } from "../page/source.js";
import { facts, fill, h } from "../parts/dom.js";
import { STRATEGIES, strategyOf } from "../parts/terms.js";
import { counted, estimate, number, stretch } from "../parts/words.js";
import { Comparison } from "./comparison.js";

function firstOf(name, count, texts) {
  const rest = count - texts.length;
  const tags = texts.map((text) => h("li", {}, text));
  const more = rest > 0 && h("li.rest", {}, `and ${number(rest)} more`);
  return h("ol.tags", { "aria-label": name }, tags, more);
}

const measured = ({ name, height }) => [h("span.soft", {}, name), " ", h("strong", {}, height)];

export class Preview {
  #chart = new Chart();
  #summary = h("div.summary");
  #comparison = new Comparison();
  #source = h("div.stack");
  #details = h("div.stack");
  element = h(
    "div.stack",
    { hidden: true },
    this.#summary,
    this.#comparison.element,
    this.#source,
    h("figure.belt", {}, this.#chart.element, h("figcaption", {}, "The belt as read.")),
    this.#details,
  );

  // `request` is what `Comparison.show` needs to know of how the plan was asked for.
  show(plan, request) {
    this.element.hidden = !plan;
    if (!plan) return;
    const { sample_count: count, estimated_seconds: seconds, firstMoves: moves, levels } = plan;
    const figures = [
      ["Samples", number(count)],
      ["Moves", number(plan.moveCount)],
      ["Estimated time", estimate(seconds, plan.moveCount)],
    ];
    const bound =
      plan.lower_bound === null ? "" : `; no plan has fewer than ${number(plan.lower_bound)}`;
    fill(this.#summary, facts(figures));
    this.#comparison.show(plan, request);
    fill(this.#source, describeSource(plan.source));
    fill(
      this.#details,
      // A misread height tends to be one of these two, however far down the sheet it is.
      facts([
        ["Shortest", measured(plan.shortest)],
        ["Tallest", measured(plan.tallest)],
      ]),
      h("h3", {}, "Heights as read, in belt order"),
      firstOf("Heights as read", count, plan.firstRead.map(measured)),
      h("h3", {}, `Moves (${STRATEGIES[strategyOf(plan)].toLowerCase()}${bound})`),
      moves.length
        ? firstOf("Moves", plan.moveCount, moves.map(stretch))
        : h("p.soft", {}, "None: the belt is in order already."),
      h("h3", {}, plan.hasIds ? "Final order" : "Final order, by origin"),
      firstOf("Final order", count, plan.firstSamples),
    );

    const whole = plan.firstRead.length === count;
    const column = (key) => (whole ? plan.firstRead.map((sample) => sample[key]) : null);
    const samples = { levels, ids: column("id"), heights: column("height") };
    const scene = {
      samples,
      keep: plan.keep,
      order: new Int32Array(count).map((_, index) => index),
    };
    const first = moves.length ? { move: moves[0], tag: `First: ${stretch(moves[0])}` } : {};
    this.#chart.show({ ...scene, ...first }, `${counted(count, "sample")} as read.`);
  }
}
