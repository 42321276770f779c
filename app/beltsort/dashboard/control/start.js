// Starts a job. The dialog names the batch, warns of what may still be on the belt, and offers
// the scan, unless the arm reads the belt itself.

import { OrderList } from "../belt/order-list.js";
import { fill, h, setNote, setShown, setText } from "../parts/dom.js";
import { counted, jobName, moment } from "../parts/words.js";
import { armNamed } from "../service/poll.js";
import { BeltDialog, hasIds } from "./belt-dialog.js";
import { Scanner } from "./scanner.js";

// The same samples may be there in another order, so the tick is for the order too.
const LOADED = "The belt now holds this batch alone, in the order that is shown or scanned";
// With no more positions than this to go, the samples that are still missing are named.
const FEW = 12;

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
  #anyOrder = h("input", { type: "checkbox", onchange: () => this.#scan(this.scanner.scans) });
  scanner = new Scanner(() => this.show());
  #scanning = h(
    "div.stack",
    {},
    h("label.check", {}, this.#anyOrder, "They lie in any order: plan from my scan"),
    this.scanner.element,
  );
  #order = new OrderList();
  #warnedOf = null;

  constructor() {
    super("start", "Start this batch?", "Start the arm");
    const parts = [this.#warning, this.#assumed, this.#task, this.#scanning, this.#order.element];
    fill(this.work, parts);
  }

  suits({ actions }) {
    return actions.includes("start") || actions.includes("start_with_reading");
  }

  draft() {
    const { scans } = this.scanner;
    return scans.length ? { scans, anyOrder: this.#anyOrder.checked } : null;
  }

  present(draft) {
    const { job, samples } = this.seen;
    this.#unloaded.checked = false;
    this.#anyOrder.checked = Boolean(draft?.anyOrder);
    setNote(this.#assumed, job.source?.warnings.join(" "));
    const listed = !hasIds(samples) && samples.heights.some(Boolean);
    this.#order.show(listed ? this.seen : null, "Heights, in belt order");
    this.#scan(draft?.scans, true);
  }

  #scan(scans, kept) {
    this.scanner.begin({ seen: this.seen, anyOrder: this.#anyOrder.checked }, scans, kept);
  }

  update() {
    const { job, samples } = this.seen;
    const arm = armNamed(job.arm);
    const last = arm?.hardware !== false && arm?.last_job;
    const continues = Boolean(last) && last.id === job.from_job;
    // Two trays may have the same ids, so only a gauge stands in for the tick.
    const leftover = continues || arm?.sensors?.includes("gauge") ? null : last;
    if (leftover?.id !== this.#warnedOf) this.#unloaded.checked = false;
    this.#warnedOf = leftover?.id;
    setShown(this.#warning, Boolean(leftover));
    if (leftover) {
      const which = `“${jobName(last)}”, which ended ${moment(last.finished_at)}`;
      const lying =
        "may still be on the belt, and no longer in the order in which they were loaded";
      setText(this.#leftover, `The samples of ${which}, ${lying}.`);
    }
    const mustScan = !job.actions.includes("start") || job.reason?.params.needs_reading;
    const scanned = this.scanner.scans.length > 0 || this.#anyOrder.checked;
    const sees = arm?.sensors?.length > 0 && !mustScan && !scanned;
    const free = sees && arm.sensors.includes("scanner");
    const load = continues ? "Leave the samples as the last job left them." : howToLoad(job, free);
    const scan = mustScan ? "Then scan every position." : "Scan it to be sure that it is right.";
    const then = sees ? "The arm reads the belt first, and again at the end." : scan;
    setText(this.#task, sees || hasIds(samples) ? `${load} ${then}` : load);
    setShown(this.#scanning, hasIds(samples) && !sees);

    if (!this.suits(job)) return job.reason?.message ?? "It can't start now.";
    const unconfirmed = leftover && !this.#unloaded.checked && "Say which batch is on the belt.";
    if (scanned) return this.#scanObstacle() || unconfirmed;
    if (mustScan && !hasIds(samples)) {
      return "This start needs a scan, but the batch has no ids. Submit it again with ids.";
    }
    return mustScan ? job.reason?.message : unconfirmed;
  }

  #scanObstacle() {
    const { mismatch, doubt, left, verdict, missing } = this.scanner;
    const rest = `${counted(left, "position")} still to scan. ${left <= FEW ? missing : ""}`;
    if (!mismatch) return doubt || (left > 0 && rest);
    const reorder = !this.#anyOrder.checked && !verdict.foreign_ids.length;
    return `${mismatch}${reorder ? " Put it right, or tick “in any order”." : ""}`;
  }

  async send() {
    const { scans, reading } = this.scanner;
    await this.post("start", scans.length ? { ...reading, replan: this.#anyOrder.checked } : null);
    this.finish();
  }
}

function howToLoad({ from_job: earlier }, anyOrder) {
  if (anyOrder) return "Load the batch from position 1 on, in any order.";
  const order = earlier ? ", as the earlier job left it and NOT in its first order" : "";
  return `Load the batch from position 1 on${order}.`;
}

export const startDialog = new StartDialog();
