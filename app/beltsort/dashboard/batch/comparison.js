// The strategies' moves and times for one batch and arm, side by side.

import { fill, h, row, setNote, setShown, table } from "../parts/dom.js";
import { STRATEGIES, strategyOf } from "../parts/terms.js";
import { counted, duration, estimate, number } from "../parts/words.js";

// A larger batch can take long to plan, so its other plans are made only on request.
const UNASKED_SAMPLES = 400;

export const strategyQuery = (strategy) =>
  strategy === "selection" ? { strategy } : { minimize: strategy };

export class Comparison {
  #rows = h("tbody");
  #saving = h("p.callout.good", { hidden: true });
  #more = h("button", { onclick: () => this.#planOthers() }, "Plan the others too");
  #planOthers = null;
  element = h(
    "div.stack.comparison",
    {},
    this.#saving,
    table(["Strategy", "Moves", "Time"], this.#rows),
    h("div.buttons", {}, this.#more),
  );

  // `planWith` gives the same batch's plan for another strategy.
  show(plan, { arm, planWith }) {
    const used = strategyOf(plan);
    const strategies = Object.keys(STRATEGIES).filter((name) => name !== "seconds" || arm?.timing);
    const others = new Map();
    const rows = strategies.map((strategy) => {
      if (strategy === used) return row(h("strong", {}, `✓ ${STRATEGIES[used]}`), ...figures(plan));
      others.set(strategy, row(STRATEGIES[strategy], "–", "–"));
      return others.get(strategy);
    });
    fill(this.#rows, rows);
    setNote(this.#saving, plan.strict && savingOf(plan));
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

function savingOf({ tie_within: within, source, moveCount, estimated_seconds: seconds, strict }) {
  const cost = (moves, time) =>
    time >= 1 ? `${duration(time)} (${counted(moves, "move")})` : counted(moves, "move");
  const [own, other] = [
    cost(moveCount, seconds),
    cost(strict.move_count, strict.estimated_seconds),
  ];
  const saving = own === other ? ", as in strict order" : ` instead of ${other}`;
  return `Within ${within}${source?.unit ? ` ${source.unit}` : ""}: ${own}${saving}.`;
}

const figures = ({ moveCount, estimated_seconds: seconds }) => [
  number(moveCount),
  estimate(seconds, moveCount),
];
