// Checks a belt at rest against the order that it should have, and records the result.

import { fill, h, setText } from "../parts/dom.js";
import { plain, positionsInWords } from "../parts/terms.js";
import { number } from "../parts/words.js";
import { BeltDialog } from "./belt-dialog.js";
import { hasIds, inOrder } from "./scan-rules.js";
import { Scanner } from "./scanner.js";

class CheckDialog extends BeltDialog {
  #task = h("p");
  #from = h("input", { inputmode: "numeric", onchange: () => this.#scan(this.#scanner.scans) });
  #scanner = new Scanner(() => this.show());
  #first = 1;

  constructor() {
    super("Check the belt", "Record the check");
    const from = h("label.check.later", {}, "Begin at position", this.#from);
    fill(this.work, this.#task, from, this.#scanner.element);
  }

  // A belt in doubt is scanned in the dialog that resolves it.
  suits(job) {
    return job.more_actions.includes("check") && job.state !== "needs_attention";
  }

  holdsWork() {
    return this.#scanner.scans.length > 0;
  }

  present() {
    const { job, samples } = this.seen;
    if (!hasIds(samples)) {
      const instead = "Compare the belt with the heights on the job's page.";
      return this.end(`These samples have no ids to scan. ${instead}`, "warn");
    }
    const failed = job.failed_positions;
    const task = failed.length
      ? `The last check failed at ${positionsInWords(failed)}. Put that right, and scan it again.`
      : "Scan the samples in the order in which they lie. You may stop before the end.";
    setText(this.#task, task);
    this.#from.value = failed[0]?.[0] ?? 1;
    this.#scan([]);
  }

  #scan(scans) {
    const { samples, order } = this.seen;
    const first = /^\d+$/.test(this.#from.value.trim()) ? Number(this.#from.value) : 0;
    this.#first = first >= 1 && first <= order.length ? first : null;
    this.#from.setAttribute("aria-invalid", !this.#first);
    if (this.#first) this.#scanner.begin(inOrder(samples, [order], first), scans);
    else this.show();
  }

  update() {
    if (!this.#first) return `Begin at a position from 1 to ${number(this.seen.order.length)}.`;
    return !this.#scanner.scans.length && "Scan at least one position.";
  }

  async send() {
    const result = await this.post("check", { ids: this.#scanner.scans, from: this.#first });
    const rest = result.complete ? "" : " The other positions were not checked.";
    const verdict = result.matches ? "✓ The check passed." : "✕ The check failed.";
    this.end(`${verdict} ${plain(result.summary)}${rest}`, result.matches ? "good" : "bad");
  }
}

export const checkDialog = new CheckDialog();
