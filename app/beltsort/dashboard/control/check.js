// Checks a belt at rest against the order that it should have, and records the result. A job that
// may go on only after a reading is resumed in the same way.

import { fill, h, setShown, setText } from "../parts/dom.js";
import { tell } from "../parts/notices.js";
import { number, wholeNumber } from "../parts/words.js";
import { BeltDialog, hasIds } from "./belt-dialog.js";
import { Scanner, lastPosition } from "./scanner.js";

class CheckDialog extends BeltDialog {
  #task = h("p");
  #from = h("input", { inputmode: "numeric", onchange: () => this.#scan(this.scanner.scans) });
  #height = h("input", { inputmode: "decimal", oninput: () => this.show() });
  #gauging = h("label.check.later", {}, "Its height, measured by hand", this.#height);
  scanner = new Scanner(() => this.show());
  #first = 1;

  constructor(...wording) {
    super(...wording);
    const from = h("label.check.later", {}, "Begin at position", this.#from);
    fill(this.work, this.#task, from, this.#gauging, this.scanner.element);
  }

  // A move in doubt is scanned in the dialog that resolves it.
  suits({ actions, reason }) {
    return actions.includes(this.action) && reason?.code !== "move_in_doubt";
  }

  draft() {
    const { scans } = this.scanner;
    return scans.length ? { scans, from: this.#from.value } : null;
  }

  present(draft) {
    const { job, samples } = this.seen;
    if (!hasIds(samples) && job.reason?.params.tolerance == null && !job.failed_positions.length) {
      const instead = "Compare the belt with the heights on the job's page.";
      return this.end(`These samples have no ids to scan. ${instead}`, "warn");
    }
    const asked = job.failed_positions.length > 0 || this.action === "resume";
    const how = "Scan the samples in the order in which they lie. You may stop before the end.";
    setText(this.#task, asked ? `${job.reason?.message ?? ""} ${how}` : how);
    // It stands in for the arm's gauge, at a position where that read nothing.
    setShown(this.#gauging, job.reason?.params.tolerance != null);
    this.#height.value = "";
    this.#from.value = draft?.from ?? job.failed_positions[0]?.[0] ?? 1;
    this.#scan(draft?.scans, true);
  }

  #scan(scans, kept) {
    const first = wholeNumber(this.#from.value);
    this.#first = first >= 1 && first <= lastPosition(this.seen) ? first : null;
    this.#from.setAttribute("aria-invalid", !this.#first);
    if (this.#first) this.scanner.begin({ seen: this.seen, first }, scans, kept);
    else this.show();
  }

  takeScan(code) {
    return Boolean(this.#first) && super.takeScan(code);
  }

  update() {
    if (!this.#first) return `Begin at a position from 1 to ${number(lastPosition(this.seen))}.`;
    const { length } = this.scanner.scans;
    if (!this.#height.value && !length) return "Scan at least one position.";
    if (this.#height.value && !(this.#measured > 0 && length <= 1)) {
      return "A height is a number, and is for one position alone.";
    }
    return this.scanner.doubt || (this.action === "resume" && this.scanner.mismatch);
  }

  get #measured() {
    return Number(this.#height.value.replace(",", "."));
  }

  async send() {
    const { reading, scans } = this.scanner;
    if (this.#height.value) {
      const { tolerance } = this.seen.job.reason.params;
      Object.assign(reading, { heights: [this.#measured], tolerance, from: this.#first });
      if (!scans.length) delete reading.ids;
    }
    const result = await this.post(this.action, reading);
    if (this.action === "resume") return this.finish();
    const { job } = this.seen;
    if (result.matches && job.failed_positions.at(-1)?.[1] >= this.#first + (scans.length || 1)) {
      tell("command", `✓ ${result.summary} Go on with the next position that failed.`);
      this.finish();
      return this.open(job);
    }
    const rest = result.complete ? "" : " The other positions were not checked.";
    const verdict = result.matches ? "✓ The check passed." : "✕ The check failed.";
    this.end(`${verdict} ${result.summary}${rest}`, result.matches ? "good" : "bad");
  }
}

export const checkDialog = new CheckDialog("check", "Check the belt", "Record the check");
export const resumeDialog = new CheckDialog("resume", "Is this the same tray?", "Resume the job");
