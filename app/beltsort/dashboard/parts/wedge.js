// A keyboard-wedge scanner types its code into whatever has the focus, and then Enter or Tab.
// This tells that from a person's typing, hands the code to the dialog on show, and keeps the
// scanner's last key from pressing or confirming anything.

import { tell } from "./notices.js";
import { topPanel } from "./panel.js";

// In a field that is a person's, only keys that come as fast as this are a scanner's.
const BURST_MS = 50;
// Anywhere else, keys this close together are one code. So are a Tab or an Enter that follow it.
const SCAN_MS = 1500;

// The latest keys: their `text`, and the `field` in which they began, with its value `before`.
let run = null;
let scannedAt = -Infinity;

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio], .scan-field)";
const goesOn = ({ timeStamp }) => run && timeStamp - run.at < (run.field ? BURST_MS : SCAN_MS);

function takeKey(event) {
  const { key, target, timeStamp } = event;
  const inField = target.matches(FIELDS) && (target.inputMode !== "numeric" || /[\d ]/.test(key));
  if (!goesOn(event)) {
    // A person presses a button with Space.
    if (key === " " && !inField) return;
    run = { text: "", field: inField && target, before: target.value };
  }
  run.text += key;
  run.at = timeStamp;
  if (inField) return;
  const scanField = topPanel()?.element.querySelector(".scan-field");
  if (scanField?.offsetParent) scanField.focus();
  else if (key === " ") event.preventDefault();
}

function takeEnd(event) {
  const { target, timeStamp } = event;
  const { text = "", field, before } = goesOn(event) ? run : {};
  run = null;
  // The scan field may have come into view in mid-code, or a person may have typed in it.
  const shown = target.matches(".scan-field") ? target.value : "";
  const code = field && text.length < 2 ? "" : text.endsWith(shown) ? text : shown;
  if (code) scannedAt = timeStamp;
  // These two are meant to be scanned into.
  if (timeStamp - scannedAt > SCAN_MS || target.matches("textarea, [type=search]")) return;
  if (!code && target.matches(FIELDS) && timeStamp - scannedAt > 4 * BURST_MS) return;
  event.preventDefault();
  if (!code) return;
  const { onScan } = topPanel() ?? {};
  if (!onScan) return field && tell("scan", "A scan confirms nothing. Use the button for that.");
  if (shown) target.value = "";
  if (field) {
    field.value = before;
    field.dispatchEvent(new Event("change"));
  }
  onScan(code);
}

function follow(event) {
  const { key, ctrlKey, altKey, metaKey } = event;
  // Some scanners end with a line feed, which a browser takes for Ctrl+J.
  if (key === "Enter" || key === "Tab" || (ctrlKey && key?.toLowerCase() === "j")) takeEnd(event);
  else if (key === "Backspace") run = null;
  else if (key?.length === 1 && !metaKey && (!ctrlKey || altKey)) takeKey(event);
}

document.addEventListener("keydown", follow, true);
// Firefox presses a button when Space comes up, whatever became of its going down.
document.addEventListener("keyup", (up) => up.key === " " && goesOn(up) && up.preventDefault());
// Someone who points at the page has put the scanner down.
document.addEventListener("pointerdown", () => ([run, scannedAt] = [null, -Infinity]), true);
