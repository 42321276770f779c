// Takes a belt's barcodes one by one or from a scanner's file, and shows what the service makes of
// them. A scan that contradicts the belt is recorded as a failed check at once, so that neither
// Undo nor another browser gets past it. Any other reading is the dialog's to send.
//
// A sample that is skipped and then scanned last would give a whole reading in the wrong order. So
// a scan in any order ends with the sample at the far end once more, which must be the last scan.

import { positionCell, sampleName } from "../belt/order-list.js";
import { choiceButtons } from "../parts/buttons.js";
import { fill, h, setEnabled, setNote, setShown, setText } from "../parts/dom.js";
import { buzz } from "../parts/notices.js";
import { positionsInWords } from "../parts/terms.js";
import { counted, listed, number } from "../parts/words.js";
import { Problem, jobPath, request } from "../service/api.js";

// The most positions that are drawn at a time.
const WINDOW = 200;
// A scan is an id, null for a sample with no barcode, or one of these.
const [EMPTY, UNREAD] = [0, 1];
const FAULTS = {
  repeated: "scanned before",
  stray: "nothing should be here",
  unread: "scan it again",
};
const NOT_A_SCAN = "This page takes a file of ids that begins at position 1.";

const named = (scan) =>
  typeof scan === "number" ? ["empty", "not read"][scan] : (scan ?? "no barcode");

// A stray past the last sample stays in question until its slot is said to be empty.
export const lastPosition = ({ job, order }) =>
  Math.max(order.length, job.failed_positions.at(-1)?.[1] ?? 0);

export class Scanner {
  scans = [];
  // The service's answer for just these scans, or null while that is awaited.
  verdict = null;
  #task = null;
  // The scans that the last answer was for, and its mismatches by position.
  #judged = [];
  #faults = new Map();
  // Scans that the service has still to judge, as they stood after each change.
  #waiting = [];
  #judging = false;
  // The index that the next scan replaces, and the one that the last scan went to.
  #again = null;
  #latest = -1;
  // The second scan of the far end. It is undefined until then.
  #farEnd = undefined;
  // The scans are from an earlier visit, so the tray may have been changed since.
  #kept = false;
  #field = h("input.scan-field", {
    "aria-label": "Scan",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 200,
  });
  #blank = h("button", { onclick: () => this.take(null) }, "No barcode");
  #empty = h("button", { onclick: () => this.take(EMPTY) }, "Empty slot");
  #undo = h("button", { onclick: () => this.#takeBack() }, "Undo last scan");
  #mend = h("button", { onclick: () => this.#aimAt(this.verdict.mismatches[0].position) });
  #picker = h("input", { type: "file", hidden: true, onchange: () => this.#pick() });
  #load = h("button", { onclick: () => this.#picker.click() }, "Load a scan file");
  #trouble = h("div.callout.bad", { role: "alert", hidden: true });
  #last = h("p.last-scan", { role: "status" });
  #cells = h("ol.positions", { "aria-label": "Positions" });
  element = h(
    "div.stack.scanner",
    {},
    h("div.buttons", {}, this.#field, this.#blank, this.#empty, this.#undo, this.#load),
    this.#picker,
    this.#trouble,
    h("div.buttons", {}, this.#last, this.#mend),
    this.#cells,
  );

  // `onChange` is called after each scan and each verdict.
  constructor(onChange) {
    this.onChange = onChange;
  }

  // The task has the dialog's `seen`, the positions from `first` to `last`, and either `anyOrder`
  // or the `orders` that are expected.
  begin(task, scans = [], kept = this.#kept) {
    const { samples, order } = task.seen;
    const last = lastPosition(task.seen);
    if (task.seen !== this.#task?.seen) this.#waiting = [];
    this.#task = { first: 1, last, orders: [order], told: new Set(), ...task };
    [this.#judged, this.#faults] = [[], new Map()];
    setShown(
      this.#blank,
      samples.ids.some((id, index) => !id && samples.heights[index]),
    );
    // A rack's file begins at its first well.
    setShown(this.#load, this.#task.first === 1);
    this.#set(scans, { kept: kept && scans.length > 0 });
  }

  get reading() {
    return readingOf(this.scans, this.#task.first);
  }

  // How many positions are still to be scanned.
  get left() {
    return Math.max(0, this.#task.last - this.#task.first + 1 - this.scans.length);
  }

  // Why the scans so far can't be sent, even as a failed check.
  get doubt() {
    if (!this.verdict) return "Checking the scan…";
    const { repeated_ids: repeated } = this.verdict;
    if (this.#task.anyOrder && repeated.length) {
      const ids = listed(repeated.map(named));
      return `A scan in any order can't work here, since samples share an id: ${ids}.`;
    }
    if (this.#kept)
      return `Scan ${named(this.#lastSample)} once more, to show that it is still there.`;
    if (!this.#endsWithFarEnd || this.#faults.size || this.#farEnd === this.#lastSample)
      return null;
    return this.#farEnd === undefined
      ? "Scan the sample at the far end of the belt once more, to show that none was skipped."
      : "A sample was scanned out of turn. Undo back to it, and scan on from there.";
  }

  // Where the scans contradict the belt, if they do.
  get mismatch() {
    if (!this.verdict?.mismatches.length) return null;
    if (this.verdict.another_tray) return "This is another tray: these are not the job's samples.";
    const where = positionsInWords([...this.#faults.keys()].map((at) => [at, at]));
    return `The scan is wrong at ${where}. ${this.left ? "" : this.missing}`;
  }

  get missing() {
    const ids = this.verdict?.missing_ids.map(named) ?? [];
    return ids.length ? `${counted(ids.length, "sample")} not scanned: ${listed(ids)}.` : "";
  }

  get #lastSample() {
    return this.scans.findLast((scan) => typeof scan !== "number");
  }

  get #endsWithFarEnd() {
    return Boolean(this.#task.anyOrder) && !this.left;
  }

  take(scan) {
    const { scans } = this;
    if (this.#again !== null) return this.#set(scans.with(this.#again, scan), { at: this.#again });
    if (this.#endsWithFarEnd && scans.includes(scan)) {
      // A far end that did not fit can't be scanned over.
      if (scan !== this.#lastSample) buzz();
      return this.#set(scans, { farEnd: this.#farEnd === undefined ? scan : this.#farEnd });
    }
    this.#set(this.#kept && scan === this.#lastSample ? scans : [...scans, scan]);
  }

  // A scan in any order that is left has still shown whether the belt lies as the job has it.
  async giveUp() {
    const { seen, anyOrder } = this.#task;
    if (anyOrder) await judged({ task: { seen, first: 1, told: new Set() }, scans: this.scans });
  }

  #takeBack() {
    const scans = this.#farEnd === undefined ? this.scans.slice(0, -1) : this.scans;
    this.#set(scans, { kept: this.#kept && scans.length > 0 });
  }

  #aimAt(position) {
    this.#again = position - this.#task.first;
    this.#draw();
    this.#field.focus();
  }

  #set(scans, { farEnd, kept = false, at = scans.length - 1 } = {}) {
    this.scans = scans;
    [this.#farEnd, this.#kept, this.#latest, this.#again] = [farEnd, kept, at, null];
    this.verdict = null;
    // One verdict does for earlier scans that these only add to, so a slow service keeps up.
    const isCovered = (earlier) =>
      earlier.task === this.#task && earlier.scans.every((scan, index) => scan === scans[index]);
    this.#waiting = this.#waiting.filter((earlier) => !isCovered(earlier));
    this.#waiting.push({ task: this.#task, scans });
    this.judge();
    this.#draw();
    this.onChange();
    if (!scans.length) return;
    this.#field.focus({ preventScroll: true });
    this.#last.scrollIntoView({ block: "nearest" });
  }

  // None is skipped, since a scan that was undone at once has been seen all the same.
  // After a failure, the dialog calls this again.
  async judge() {
    if (this.#judging || !this.#waiting.length) return;
    this.#judging = true;
    try {
      while (this.#waiting.length) {
        const [next] = this.#waiting;
        const verdict = await judged(next);
        this.#waiting = this.#waiting.filter((other) => other !== next);
        if (next.task !== this.#task) continue;
        this.#judged = next.scans;
        this.#faults = new Map(verdict.mismatches.map((fault) => [fault.position, fault]));
        if (!this.#waiting.length) this.verdict = verdict;
        setNote(this.#trouble, "");
        this.#draw();
        this.onChange();
      }
    } catch (problem) {
      setNote(this.#trouble, `The scan is not checked yet. ${problem.message}`);
    }
    this.#judging = false;
  }

  async #pick() {
    const body = await this.#picker.files[0]?.arrayBuffer();
    this.#picker.value = "";
    if (body) this.#read(body, {});
  }

  // The service reads the file, and may ask one question after another about it.
  async #read(body, options) {
    const task = this.#task;
    const query = { ...options, dry_run: true };
    try {
      const sent = { method: "POST", headers: { "Content-Type": "text/csv" }, body, query };
      const { reading } = await request(jobPath(task.seen.job.id, "/check"), sent);
      const scans = scansOf(reading);
      // A file has no scan out of turn.
      const farEnd = task.anyOrder ? scans.findLast((scan) => typeof scan !== "number") : undefined;
      if (!reading.ids || reading.from !== 1) throw new Problem("invalid", NOT_A_SCAN);
      if (task === this.#task) this.#set(scans, { farEnd });
    } catch ({ message, choices }) {
      const choose = ({ option, value }) => this.#read(body, { ...options, [option]: value });
      setNote(this.#trouble, message);
      this.#trouble.append(choiceButtons(choices, choose));
    }
  }

  #draw() {
    const { first, last } = this.#task;
    const next = first + (this.#again ?? this.scans.length);
    const from = first + Math.floor(Math.max(0, next - first - 1) / WINDOW) * WINDOW;
    const to = Math.min(Math.max(last, first + this.scans.length - 1), from + WINDOW);
    const cells = Array.from({ length: to - from + 1 }, (_, by) => this.#cell(from + by, next));
    fill(this.#cells, cells);
    const wrong = this.verdict?.mismatches[0]?.position;
    const current =
      cells[Math.min((!this.left && this.#again === null && wrong) || next, to) - from];
    if (current) this.#cells.scrollTop = current.offsetTop - this.#cells.clientHeight / 2;

    const then = this.#endsWithFarEnd && this.doubt ? "Scan the far end again" : "All are scanned";
    this.#field.placeholder = this.left || this.#again !== null ? `Scan position ${next}` : then;
    const [state, words] = this.#lastScan();
    setText(this.#last, words);
    this.#last.dataset.scan = state;
    setText(this.#mend, `Scan position ${wrong} again`);
    setShown(this.#mend, Boolean(wrong) && !this.verdict.another_tray);
    setEnabled(this.#undo, this.scans.length > 0);
  }

  #lastScan() {
    if (!this.scans.length) return ["none", "Nothing is scanned yet."];
    if (this.#farEnd !== undefined) {
      const said = `The far end: ${named(this.#farEnd)}`;
      if (this.#farEnd === this.#lastSample) return ["right", `✓ ${said}`];
      return ["wrong", `✕ ${said}, but ${named(this.#lastSample)} was scanned last`];
    }
    const position = this.#task.first + this.#latest;
    const said = `Position ${number(position)}: ${named(this.scans[this.#latest])}`;
    const fault = this.#faultAt(position);
    if (!this.verdict) return ["waiting", said];
    return fault ? ["wrong", `✕ ${said}, ${fault}`] : ["right", `✓ ${said}`];
  }

  #faultAt(position) {
    const fault = this.#faults.get(position);
    if (!fault) return null;
    const hint = this.#hint(position);
    const should = hint ? `should be ${hint}` : "not in this batch";
    return `${FAULTS[fault.kind] ?? should}${fault.note ? ` (${fault.note})` : ""}`;
  }

  #hint(position) {
    const { seen, orders, anyOrder } = this.#task;
    if (position > seen.order.length) return "empty?";
    const names = orders.map((order) => sampleName(seen.samples, order[position - 1]));
    // An arm that could not read a position does not know yet in which order the samples lie.
    return anyOrder || seen.job.reason?.code === "unreadable"
      ? ""
      : [...new Set(names)].join(" or ");
  }

  #cell(position, next) {
    const index = position - this.#task.first;
    const [scanned, fault] = [index < this.scans.length, this.#faultAt(position)];
    const awaited = this.scans[index] !== this.#judged[index];
    const state = !scanned ? "later" : awaited ? "waiting" : fault ? "wrong" : "right";
    const name = scanned ? named(this.scans[index]) : this.#hint(position);
    const cell = positionCell(position, name, { wrong: `✕ ${fault}`, right: "✓" }[state]);
    cell.dataset.scan = position === next ? "next" : state;
    if (state === "wrong") cell.addEventListener("click", () => this.#aimAt(position));
    return cell;
  }
}

function readingOf(scans, from) {
  const where = (mark) => scans.flatMap((scan, index) => (scan === mark ? [from + index] : []));
  const ids = scans.map((scan) => (typeof scan === "number" ? null : scan));
  const [empty, unread] = [where(EMPTY), where(UNREAD)];
  // A batch with no ids takes a reading that says only which slots are empty.
  return empty.length && empty.length === ids.length ? { empty } : { ids, from, empty, unread };
}

function scansOf({ ids, from, empty, unread }) {
  const scans = [...(ids ?? [])];
  for (const position of empty ?? []) scans[position - from] = EMPTY;
  for (const position of unread ?? []) scans[position - from] = UNREAD;
  return scans;
}

// Asks for a verdict, and records the scans if they show a fault that the job does not know of.
async function judged({ task: { seen, first, anyOrder = false, told }, scans }) {
  if (!scans.length && !(anyOrder && seen.samples.ids.some(Boolean))) {
    told.clear();
    return { mismatches: [], missing_ids: [], repeated_ids: [] };
  }
  const reading = readingOf(scans, first);
  const json = { ...reading, dry_run: true, any_order: anyOrder };
  const verdict = await request(jobPath(seen.job.id, "/check"), { method: "POST", json });
  const keyOf = (fault) => `${fault.position} ${fault.seen}`;
  const news = verdict.mismatches.filter((fault) => !told.has(keyOf(fault)));
  if (news.length) buzz();
  const isKnown = (at) => seen.job.failed_positions.some(([a, b]) => a <= at && at <= b);
  // A sample that is scanned twice or not at all says nothing against the belt.
  const counts = ({ kind, position }) =>
    !["repeated", "unread"].includes(kind) && !isKnown(position);
  // Each failed check is an alert, and more of another tray says nothing new.
  const isMoreOfTheSame = verdict.another_tray && told.has("another tray");
  if (news.some(counts) && !isMoreOfTheSame) await seen.record(reading);
  told.clear();
  if (verdict.another_tray) told.add("another tray");
  for (const fault of verdict.mismatches) told.add(keyOf(fault));
  return verdict;
}
