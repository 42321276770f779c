// The strategies' moves and times for one batch and arm, side by side, and why one was used.

import { fill, h, row, setNote, setShown, table } from "../parts/dom.js";
import { STRATEGIES, strategyOf } from "../parts/terms.js";
import { estimate, number } from "../parts/words.js";

// A larger batch can take long to plan, so its other plans are made only on request.
const UNASKED_SAMPLES = 400;

export const strategyQuery = (strategy) =>
  strategy === "selection" ? { strategy } : { minimize: strategy };

function whyUsed(plan, chosen, arm) {
  const [used, wanted] = [strategyOf(plan), chosen || arm?.minimize || "selection"];
  const name = `“${STRATEGIES[used]}” is used`;
  if (used === wanted) return null;
  if (used === "selection") return `${name}, because this batch is too large to search.`;
  if (wanted === "seconds") return `${name}, because no timing is set up for this arm.`;
  const reach = number(plan.reach);
  return `${name}, because “Selection” would turn more samples than the reach of ${reach}.`;
}

export class Comparison {
  #rows = h("tbody");
  #why = h("p.callout", { hidden: true });
  #more = h("button", { onclick: () => this.#planOthers() }, "Plan the others too");
  #planOthers = null;
  element = h(
    "div.stack.comparison",
    {},
    table(["Strategy", "Moves", "Time"], this.#rows),
    this.#why,
    h("div.buttons", {}, this.#more),
  );

  // `planWith` gives the same batch's plan for another strategy.
  show(plan, { chosen, arm, planWith }) {
    const used = strategyOf(plan);
    const strategies = Object.keys(STRATEGIES).filter((name) => name !== "seconds" || arm?.timing);
    const others = new Map();
    const rows = strategies.map((strategy) => {
      if (strategy === used) return row(h("strong", {}, `✓ ${STRATEGIES[used]}`), ...figures(plan));
      others.set(strategy, row(STRATEGIES[strategy], "–", "–"));
      return others.get(strategy);
    });
    fill(this.#rows, rows);
    setNote(this.#why, whyUsed(plan, chosen, arm));
    setShown(this.#more, true);

    this.#planOthers = async () => {
      setShown(this.#more, false);
      for (const line of others.values()) line.cells[1].textContent = "planning…";
      for (const [strategy, line] of others) {
        const cells = await planWith(strategy).then(
          (other) =>
            strategyOf(other) === strategy ? figures(other) : ["too large to search", "–"],
          ({ code }) => [code === "out_of_reach" ? "beyond the reach" : "not planned", "–"],
        );
        line.replaceWith(row(STRATEGIES[strategy], ...cells));
      }
    };
    if (plan.sample_count <= UNASKED_SAMPLES) this.#planOthers();
  }
}

const figures = ({ moveCount, estimated_seconds: seconds }) => [
  number(moveCount),
  estimate(seconds, moveCount),
];
