// Resolves a job with an order that a person puts together in the editor.

import { h, setShown } from "../parts/dom.js";
import { number, stretch, wholeNumber } from "../parts/words.js";
import { armNamed } from "../service/poll.js";
import { OrderEditor } from "./order-editor.js";

const OUTCOMES = { not_done: "not done", done: "done" };

function stillTheSame(outcome, move) {
  const task = `Make it match the belt, above all at positions ${stretch(move)}.`;
  return `This is still the order for “${OUTCOMES[outcome]}”. ${task}`;
}

export class ResolveByHand {
  #editor = new OrderEditor(() => {
    this.#compared.checked = false;
    this.onChange();
  });
  #starts = h(
    "div.buttons",
    {},
    Object.entries(OUTCOMES).map(([outcome, words]) =>
      h("button", { onclick: () => this.#edit(this.outcomes[outcome]) }, `Begin from “${words}”`),
    ),
  );
  #lastMove = h("input", { inputmode: "numeric", onchange: () => this.#beginAfterMove() });
  #later = h("label.check.later", {}, "Begin from the belt after move", this.#lastMove);
  #compared = h("input", { type: "checkbox", onchange: () => this.onChange() });
  #gapsStay = h("input", { type: "checkbox", onchange: () => this.onChange() });
  #gaps = h("label.check", {}, this.#gapsStay, "Leave a gap where a sample is taken off");
  #fault = null;
  element = h("div.stack", {}, this.#starts, this.#later, this.#gaps, this.#editor.element);
  vouch = h("label.check", {}, this.#compared, "I have compared every position with the belt");

  constructor(onChange) {
    this.onChange = onChange;
  }

  draft() {
    const draft = this.#editor.draft();
    return draft && { ...draft, gapsStay: this.#gapsStay.checked };
  }

  // `outcomes` has the order for `done` and for `not_done`, or is null if no move is in doubt.
  begin(seen, outcomes, draft) {
    Object.assign(this, { seen, outcomes });
    this.#lastMove.value = seen.job.progress.moves_done;
    setShown(this.#starts, Boolean(outcomes));
    this.#gapsStay.checked = Boolean(draft?.gapsStay);
    setShown(this.#gaps, Boolean(armNamed(seen.job.arm)?.turns_gaps));
    setShown(this.#later, seen.job.restored);
    this.#edit(seen.order, seen.samples, draft);
  }

  #edit(order, samples = this.seen.samples, draft = null) {
    const { restored, failed_positions: failed, progress } = this.seen.job;
    this.#fault = null;
    this.#lastMove.removeAttribute("aria-invalid");
    const position = restored ? 1 : ((failed[0] ?? progress.current_move)?.[0] ?? 1);
    this.#editor.begin({ samples, order, removed: this.seen.removed }, position, draft);
  }

  // An arm that went on after the backup followed the plan, which saves moving each sample by hand.
  async #beginAfterMove() {
    const [seen, text] = [this.seen, this.#lastMove.value];
    const { job, belt } = seen;
    const { moves_done: first, moves_total: last } = job.progress;
    const done = wholeNumber(text);
    const fits = done >= first && done <= last;
    this.#lastMove.setAttribute("aria-invalid", !fits);
    this.#fault = fits
      ? "Loading the belt…"
      : `Give a move from ${number(first)} to ${number(last)}.`;
    this.onChange();
    if (!fits) return;
    const current = () => seen === this.seen && text === this.#lastMove.value;
    try {
      const lie = await belt.at({ ...job, progress: { ...job.progress, moves_done: done } });
      if (current()) this.#edit(lie.order, lie.samples);
    } catch (problem) {
      if (current()) this.#fault = problem.message;
      this.onChange();
    }
  }

  // Gives the `obstacle` to confirming, the `steps` to take at the belt, and the `answer`.
  review() {
    const editor = this.#editor;
    const { job, order } = this.seen;
    const rejected = Object.keys(this.outcomes ?? {}).find((key) =>
      editor.gives(this.outcomes[key]),
    );
    // An order that nobody has seen on the belt must not be one click from becoming the truth.
    const unproven =
      !rejected && (job.restored || job.failed_positions.length > 0 || editor.gives(order));
    const obstacle =
      this.#fault ||
      editor.fault ||
      (rejected && stillTheSame(rejected, job.progress.current_move)) ||
      (unproven && !this.#compared.checked && "Make the list match the belt, and compare them.");
    const gapsStay = this.#gapsStay.checked;
    return {
      obstacle,
      unproven,
      gapsStay,
      steps: editor.steps(gapsStay),
      answer: editor.answer(gapsStay),
    };
  }
}
