// Takes a belt's barcodes one by one, and shows at once whether each position matches.
// Nothing is sent from here: every check is logged, so the dialog sends the finished reading once.
//
// A sample that is skipped and then scanned last would give a whole reading in the wrong order. So
// a scan in any order ends with the sample at the far end once more, which must be the last scan.

import { positionCell } from "../belt/order-list.js";
import { fill, h, setEnabled, setShown, setText } from "../parts/dom.js";
import { SCAN_MS } from "../parts/wedge.js";
import { number } from "../parts/words.js";
import { REPEATED, asScanned } from "./scan-rules.js";

// The most positions that are drawn at a time.
const WINDOW = 200;

const named = (scan) => scan ?? "no barcode";

export class Scanner {
  scans = [];
  #faults = [];
  #rule = null;
  // The second scan of the far end. It is undefined until then, since null is "no barcode".
  #farEnd = undefined;
  #endedAt = -Infinity;
  #field = h("input.scan-field", {
    "aria-label": "Scan",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 200,
    onkeydown: (event) => this.#key(event),
  });
  #blank = h("button", { onclick: () => this.#take(null) }, "No barcode");
  #undo = h("button", { onclick: () => this.#takeBack() }, "Undo last scan");
  #last = h("p.last-scan", { role: "status" });
  #cells = h("ol.positions", { "aria-label": "Positions" });
  element = h(
    "div.stack.scanner",
    {},
    h("div.buttons", {}, this.#field, this.#blank, this.#undo),
    this.#last,
    this.#cells,
  );

  constructor(onChange) {
    this.onChange = onChange;
  }

  get faultCount() {
    return this.#faults.filter(Boolean).length;
  }

  // How many of the rule's positions are still to be scanned.
  get left() {
    return Math.max(0, this.#rule.last - this.#rule.first + 1 - this.scans.length);
  }

  // What still stands in the way of trusting the order of a whole reading, if anything.
  get orderDoubt() {
    if (!this.#endsWithFarEnd || this.#farEnd === this.scans.at(-1)) return null;
    return this.#farEnd === undefined
      ? "Scan the sample at the far end of the belt once more, to show that none was skipped."
      : "A sample was scanned out of turn. Undo back to it, and scan on from there.";
  }

  get #endsWithFarEnd() {
    return Boolean(this.#rule.anyOrder) && !this.left && !this.faultCount;
  }

  // `rule` is from scan-rules.js. Scans that are handed back in are judged anew.
  begin(rule, scans = []) {
    this.#rule = rule;
    setShown(this.#blank, rule.blanks);
    this.#set(scans);
  }

  focus() {
    this.#field.focus({ preventScroll: true });
  }

  #key(event) {
    // Some scanners end with a line feed, which a browser takes for Ctrl+J.
    const lineFeed = event.ctrlKey && event.key.toLowerCase() === "j";
    if (!lineFeed && event.key !== "Enter" && event.key !== "Tab") return;
    const scan = asScanned(this.#field.value);
    // Well after a scan, a Tab in the empty field is a person's.
    if (event.key === "Tab" && !scan && event.timeStamp - this.#endedAt > SCAN_MS) return;
    event.preventDefault();
    if (!scan) return;
    this.#endedAt = event.timeStamp;
    this.#take(scan);
  }

  #take(scan) {
    const scans = [...this.scans, scan];
    const again = this.#endsWithFarEnd && this.#rule.faults(scans).at(-1) === REPEATED;
    if (!again) return this.#set(scans);
    // A far end that did not fit can't be scanned over.
    this.#set(this.scans, this.#farEnd === undefined ? scan : this.#farEnd);
  }

  #takeBack() {
    this.#set(this.#farEnd === undefined ? this.scans.slice(0, -1) : this.scans);
  }

  #set(scans, farEnd) {
    this.scans = scans;
    this.#farEnd = farEnd;
    this.#faults = this.#rule.faults(scans);
    this.#field.value = "";
    this.onChange();
    this.#draw();
    this.focus();
    if (scans.length) this.#last.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const { first, last } = this.#rule;
    const next = first + this.scans.length;
    const from = first + Math.floor(Math.max(0, this.scans.length - 1) / WINDOW) * WINDOW;
    const to = Math.min(Math.max(last, next - 1), from + WINDOW);
    const cells = Array.from({ length: to - from + 1 }, (_, offset) => this.#cell(from + offset));
    fill(this.#cells, cells);
    const current = cells[Math.min(next, to) - from];
    if (current) this.#cells.scrollTop = current.offsetTop - this.#cells.clientHeight / 2;

    const then = this.orderDoubt ? "Scan the far end once more" : "All are scanned";
    this.#field.placeholder = this.left ? `Scan position ${number(next)}` : then;
    const [said, fault] = this.#lastScan(next - 1);
    const verdict = fault ? `✕ ${said}, ${fault}` : `✓ ${said}`;
    setText(this.#last, this.scans.length ? verdict : "Nothing is scanned yet.");
    this.#last.dataset.scan = !this.scans.length ? "none" : fault ? "wrong" : "right";
    setEnabled(this.#undo, this.scans.length > 0);
  }

  // Gives the last scan in words, and what is wrong with it.
  #lastScan(position) {
    const last = named(this.scans.at(-1));
    if (this.#farEnd === undefined) {
      return [`Position ${number(position)}: ${last}`, this.#faults.at(-1)];
    }
    const fault = this.orderDoubt && `but ${last} was scanned last`;
    return [`The far end: ${named(this.#farEnd)}`, fault];
  }

  #cell(position) {
    const index = position - this.#rule.first;
    const [scanned, fault] = [index < this.scans.length, this.#faults[index]];
    const cell = scanned
      ? positionCell(position, named(this.scans[index]), fault ? `✕ ${fault}` : "✓")
      : positionCell(position, this.#rule.hint(position));
    const waiting = index === this.scans.length ? "next" : "later";
    cell.dataset.scan = scanned ? (fault ? "wrong" : "right") : waiting;
    return cell;
  }
}
