// Resolves a job with the scanner: by the stretch in doubt alone, or by the whole belt.

import { sampleName } from "../belt/order-list.js";
import { h, setShown } from "../parts/dom.js";
import { counted, number, stretch } from "../parts/words.js";
import { takenOff } from "./gaps.js";
import { inAnyOrder, inOrder, unscanned } from "./scan-rules.js";
import { Scanner } from "./scanner.js";

export class ResolveByScan {
  #whole = h("input", { type: "checkbox", onchange: () => this.#scan() });
  #scope = h("label.check", {}, this.#whole, "Scan the whole belt, not just the stretch in doubt");
  #ended = h("input", { type: "checkbox", onchange: () => this.onChange() });
  #short = h("label.check", {}, this.#ended, "That was the last one: the others are off the belt");
  #finding = h("p.callout.good", { hidden: true });
  #scanner = new Scanner(() => {
    this.#ended.checked = false;
    this.onChange();
  });
  element = h("div.stack", {}, this.#scope, this.#scanner.element, this.#short, this.#finding);

  constructor(onChange) {
    this.onChange = onChange;
  }

  get holdsWork() {
    return this.#scanner.scans.length > 0;
  }

  // `outcomes` has the order for `done` and for `not_done`, or is null if no move is in doubt.
  begin(seen, outcomes) {
    Object.assign(this, { seen, outcomes });
    this.#whole.checked = !outcomes;
    setShown(this.#scope, Boolean(outcomes));
    this.#scan();
  }

  focus() {
    this.#scanner.focus();
  }

  #scan() {
    const { samples, removed, job } = this.seen;
    this.#scanner.begin(
      this.#whole.checked
        ? inAnyOrder(samples, removed)
        : inOrder(samples, Object.values(this.outcomes), ...job.progress.current_move),
    );
  }

  // Gives the `obstacle` to confirming, the `steps` to take at the belt, and the `answer`.
  // A `reading` must first be recorded, and found by the service to fit that answer.
  review() {
    const review = this.#whole.checked ? this.#reviewBelt() : this.#reviewStretch();
    const outcome = review.answer?.outcome;
    this.#finding.textContent = outcome
      ? `The scan shows that the move was ${outcome === "done" ? "done" : "not done"}.`
      : "";
    setShown(this.#finding, Boolean(outcome));
    setShown(this.#short, Boolean(review.short));
    return review;
  }

  #reviewStretch() {
    const { scans, left } = this.#scanner;
    const move = this.seen.job.progress.current_move;
    const fitting = Object.keys(this.outcomes).filter((outcome) => {
      const rule = inOrder(this.seen.samples, [this.outcomes[outcome]], ...move);
      return !rule.faults(scans).some(Boolean);
    });
    if (!fitting.length) {
      return { obstacle: "This fits neither outcome. Undo the scan, or scan the whole belt." };
    }
    if (left) return { obstacle: `Scan positions ${stretch(move)}: ${number(left)} to go.` };
    if (fitting.length > 1) return { obstacle: "These ids read the same both ways. Go by eye." };
    return { answer: { outcome: fitting[0] }, reading: { ids: scans, from: move[0] } };
  }

  #reviewBelt() {
    const { samples } = this.seen;
    const { scans, faultCount } = this.#scanner;
    if (faultCount) return { obstacle: "A scan is foreign or repeated. Undo it." };
    if (!scans.length) return { obstacle: "Scan every sample, from position 1 on." };
    const missing = unscanned(samples, scans);
    const answer = { ids: scans, removed_ids: missing.map((index) => samples.ids[index] || null) };
    if (!missing.length) return { answer, obstacle: this.#scanner.orderDoubt };
    if (!this.#ended.checked) {
      const example = missing.length === 1 ? `: ${sampleName(samples, missing[0])}` : "";
      const left = `${counted(missing.length, "sample")} not scanned${example}.`;
      return { short: true, obstacle: `${left} If you skipped one, undo back to its position.` };
    }
    const [first, last] = [scans[0], scans.at(-1)].map((id) => id ?? "the sample with no barcode");
    const steps = [
      `Keep ${takenOff(samples, missing)} off the belt.`,
      `Slide the others together, with ${first} on position 1 and ${last} on ${number(scans.length)}.`,
    ];
    return { short: true, answer, steps };
  }
}
