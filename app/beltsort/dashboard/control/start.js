// Starts a job. The dialog names the batch, warns of what may still be on the belt, and offers
// the scan.

import { OrderList } from "../belt/order-list.js";
import { fill, h, setNote, setShown, setText } from "../parts/dom.js";
import { plain } from "../parts/terms.js";
import { counted, jobName, moment } from "../parts/words.js";
import { armNamed } from "../service/poll.js";
import { BeltDialog } from "./belt-dialog.js";
import { hasIds, inAnyOrder, inOrder } from "./scan-rules.js";
import { Scanner } from "./scanner.js";

// The same samples may be there in another order, so the tick is for the order too.
const LOADED = "The belt now holds this batch alone, in the order that is shown or scanned";

class StartDialog extends BeltDialog {
  #leftover = h("p");
  #unloaded = h("input", { type: "checkbox", onchange: () => this.show() });
  #warning = h(
    "div.callout.warn.stack",
    {},
    this.#leftover,
    h("label.check", {}, this.#unloaded, LOADED),
  );
  #assumed = h("p.callout.warn");
  #task = h("p");
  #anyOrder = h("input", { type: "checkbox", onchange: () => this.#scan(this.#scanner.scans) });
  #scanner = new Scanner(() => this.show());
  #scanning = h(
    "div.stack",
    {},
    h("label.check", {}, this.#anyOrder, "They lie in any order: plan from my scan"),
    this.#scanner.element,
  );
  #order = new OrderList();
  #warnedOf = null;
  // Undoing a scan that did not match does not put the belt right.
  #sawMismatch = false;

  constructor() {
    super("Start this batch?", "Start the arm");
    const parts = [this.#warning, this.#assumed, this.#task, this.#scanning, this.#order.element];
    fill(this.work, parts);
  }

  suits(job) {
    return job.actions.includes("start") || job.more_actions.includes("start_with_reading");
  }

  holdsWork() {
    return this.#scanner.scans.length > 0;
  }

  present() {
    const { job, samples } = this.seen;
    this.#unloaded.checked = this.#anyOrder.checked = this.#sawMismatch = false;
    setNote(this.#assumed, job.source?.warnings.map(plain).join(" "));
    setShown(this.#scanning, hasIds(samples));
    this.#order.show(hasIds(samples) ? null : this.seen, "Heights, in belt order");
    this.#scan([]);
  }

  #scan(scans) {
    const { samples, order } = this.seen;
    const rule = this.#anyOrder.checked ? inAnyOrder(samples) : inOrder(samples, [order]);
    this.#scanner.begin(rule, scans);
  }

  update() {
    const { job, samples } = this.seen;
    const arm = armNamed(job.arm);
    const last = arm?.hardware !== false && arm?.last_job;
    const continues = Boolean(last) && last.id === job.from_job;
    const leftover = continues ? null : last;
    if (leftover?.id !== this.#warnedOf) this.#unloaded.checked = false;
    this.#warnedOf = leftover?.id;
    setShown(this.#warning, Boolean(leftover));
    if (leftover) {
      const which = `“${jobName(last)}”, which ended ${moment(last.finished_at)}`;
      const lying = "may still be on the belt, and no longer in the order in which they were loaded";
      setText(this.#leftover, `The samples of ${which}, ${lying}.`);
    }
    this.#sawMismatch ||= this.#scanner.faultCount > 0;
    const mustScan = this.#sawMismatch || arm?.require_check || job.failed_positions.length > 0;
    const load = continues ? "Leave the samples as the last job left them." : howToLoad(job);
    const scan = mustScan ? "Then scan every position." : "Scan it to be sure that it is right.";
    setText(this.#task, hasIds(samples) ? `${load} ${scan}` : load);

    if (!this.suits(job)) return plain(job.reason?.message) || "It can't start now.";
    // Two trays may have the same ids, so not even a scan stands in for the tick.
    const unconfirmed = leftover && !this.#unloaded.checked && "Say which batch is on the belt.";
    if (this.#scanner.scans.length || this.#anyOrder.checked)
      return this.#scanObstacle() || unconfirmed;
    if (mustScan && !hasIds(samples)) {
      return "This start needs a scan, but the batch has no ids. Submit it again with ids.";
    }
    if (job.failed_positions.length) return plain(job.reason?.message);
    if (this.#sawMismatch) {
      return "A scan did not match, so this start needs a scan of the whole belt.";
    }
    return mustScan ? `Arm ${job.arm} starts only after a scan of the whole belt.` : unconfirmed;
  }

  #scanObstacle() {
    const { faultCount, left, orderDoubt } = this.#scanner;
    if (!faultCount) return left > 0 ? `${counted(left, "position")} still to scan.` : orderDoubt;
    const remedy = this.#anyOrder.checked ? "" : ", or tick “in any order”";
    return `The scan is wrong at ${counted(faultCount, "position")}. Undo and put it right${remedy}.`;
  }

  async send() {
    const ids = this.#scanner.scans;
    await this.post("start", ids.length ? { ids, replan: this.#anyOrder.checked } : undefined);
    this.panel.close();
  }
}

function howToLoad({ from_job: earlier }) {
  const order = earlier ? ", as the earlier job left it and NOT in its first order" : "";
  return `Load the batch from position 1 on, with no gaps${order}.`;
}

export const startDialog = new StartDialog();
