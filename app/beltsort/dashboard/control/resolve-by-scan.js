// Resolves a job with the scanner: by the stretch in doubt alone, or by the whole belt.

import { h, setNote, setShown } from "../parts/dom.js";
import { listed, number, stretch } from "../parts/words.js";
import { Scanner } from "./scanner.js";

export class ResolveByScan {
  #whole = h("input", { type: "checkbox", onchange: () => this.#scan() });
  #scope = h("label.check", {}, this.#whole, "Scan the whole belt, not just the stretch in doubt");
  #ended = h("input", { type: "checkbox", onchange: () => this.onChange() });
  #short = h("label.check", {}, this.#ended, "That was the last one: the others are off the belt");
  #finding = h("p.callout.good", { hidden: true });
  scanner = new Scanner(() => {
    this.#ended.checked = false;
    this.onChange();
  });
  element = h("div.stack", {}, this.#scope, this.scanner.element, this.#short, this.#finding);

  constructor(onChange) {
    this.onChange = onChange;
  }

  draft() {
    const { scans } = this.scanner;
    return scans.length ? { scans, whole: this.#whole.checked } : null;
  }

  // `outcomes` has the order for `done` and for `not_done`, or is null if no move is in doubt.
  begin(seen, outcomes, draft) {
    Object.assign(this, { seen, outcomes });
    this.#whole.checked = draft?.whole ?? !outcomes;
    setShown(this.#scope, Boolean(outcomes));
    this.#scan(draft?.scans);
  }

  #scan(kept) {
    const { seen, outcomes } = this;
    const anyOrder = this.#whole.checked;
    const [first, last] = anyOrder ? [1, seen.order.length] : seen.job.progress.current_move;
    const orders = Object.values(outcomes ?? {});
    this.scanner.begin({ seen, first, last, anyOrder, orders }, kept, true);
  }

  // Gives the `obstacle` to confirming, the `steps` to take at the belt, and the `answer`.
  // A `reading` must first be recorded, and found by the service to fit that answer.
  review() {
    const review = this.#whole.checked ? this.#reviewBelt() : this.#reviewStretch();
    const outcome = review.answer?.outcome?.replace("_", " ");
    setNote(this.#finding, outcome && `The scan shows that the move was ${outcome}.`);
    setShown(this.#short, Boolean(review.short));
    return review;
  }

  #reviewStretch() {
    const { mismatch, doubt, left, verdict, reading } = this.scanner;
    const move = this.seen.job.progress.current_move;
    if (mismatch) {
      return { obstacle: `This fits neither outcome. ${mismatch} Or scan the whole belt.` };
    }
    if (doubt) return { obstacle: doubt };
    if (left) return { obstacle: `Scan positions ${stretch(move)}: ${number(left)} to go.` };
    if (!verdict.fits) return { obstacle: "These ids read the same both ways. Go by eye." };
    return { answer: { outcome: verdict.fits }, reading };
  }

  #reviewBelt() {
    const { mismatch, doubt, scans, verdict, reading, missing } = this.scanner;
    if (mismatch || doubt) return { obstacle: mismatch || doubt };
    if (!scans.length) return { obstacle: "Scan every sample, from position 1 on." };
    const { ids = [], empty } = reading;
    const answer = { ids, removed_ids: verdict.missing_ids };
    if (!missing) return { answer };
    if (!this.#ended.checked) {
      return { short: true, obstacle: `${missing} If you skipped one, undo back to its position.` };
    }
    const named = (id) => id ?? "the sample with no barcode";
    const [first, last] = [ids[0], ids.at(-1)].map(named);
    const steps = [
      `Keep ${listed(verdict.missing_ids.map(named))} off the belt.`,
      `Slide the others together, with ${first} on position 1 and ${last} on ${number(ids.length)}.`,
    ];
    const gapsStay = empty.length > 0;
    return { short: true, answer, gapsStay, steps: gapsStay ? steps.slice(0, 1) : steps };
  }
}
