// Takes a belt's barcodes one by one, and shows at once whether each position matches.
// Nothing is sent from here: every check is logged, so the dialog sends the finished reading once.

import { positionCell } from "../belt/order-list.js";
import { fill, h, setEnabled, setShown, setText } from "../parts/dom.js";
import { SCAN_MS } from "../parts/wedge.js";
import { number } from "../parts/words.js";
import { asScanned } from "./scan-rules.js";

// The most positions that are drawn at a time.
const WINDOW = 200;

export class Scanner {
  scans = [];
  #faults = [];
  #rule = null;
  #endedAt = -Infinity;
  #field = h("input.scan-field", {
    "aria-label": "Scan",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 200,
    onkeydown: (event) => this.#key(event),
  });
  #blank = h("button", { onclick: () => this.#set([...this.scans, null]) }, "No barcode");
  #undo = h("button", { onclick: () => this.#set(this.scans.slice(0, -1)) }, "Undo last scan");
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
    this.#set([...this.scans, scan]);
  }

  #set(scans) {
    this.scans = scans;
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

    this.#field.placeholder = this.left ? `Scan position ${number(next)}` : "All are scanned";
    const fault = this.#faults.at(-1);
    const said = `Position ${number(next - 1)}: ${this.scans.at(-1) ?? "no barcode"}`;
    const verdict = fault ? `✕ ${said}, ${fault}` : `✓ ${said}`;
    setText(this.#last, this.scans.length ? verdict : "Nothing is scanned yet.");
    this.#last.dataset.scan = !this.scans.length ? "none" : fault ? "wrong" : "right";
    setEnabled(this.#undo, this.scans.length > 0);
  }

  #cell(position) {
    const index = position - this.#rule.first;
    const [scanned, fault] = [index < this.scans.length, this.#faults[index]];
    const cell = scanned
      ? positionCell(position, this.scans[index] ?? "no barcode", fault ? `✕ ${fault}` : "✓")
      : positionCell(position, this.#rule.hint(position));
    const waiting = index === this.scans.length ? "next" : "later";
    cell.dataset.scan = scanned ? (fault ? "wrong" : "right") : waiting;
    return cell;
  }
}
