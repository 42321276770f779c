// A keyboard-wedge scanner types its code into whatever has the focus, and then Enter or Tab.
// This leads a code to the scan field on show, and keeps its last key off every button.

// Keys that follow a code this closely are still the scanner's.
export const SCAN_MS = 1500;
// A person may type in a field and go straight on to a button, so this is far shorter.
const TYPING_MS = 200;
const ENDS = ["Enter", "Tab", " "];

let guardedUntil = 0;

const takesText = (element) =>
  element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

function guard(event) {
  const { key, target, timeStamp } = event;
  if (ENDS.includes(key)) {
    if (timeStamp < guardedUntil && !takesText(target)) event.preventDefault();
    return;
  }
  if (key?.length !== 1 || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  if (!takesText(target)) {
    const fields = [...document.querySelectorAll(".scan-field")];
    fields.find((field) => field.offsetParent)?.focus();
  }
  guardedUntil = timeStamp + (takesText(document.activeElement) ? TYPING_MS : SCAN_MS);
}

document.addEventListener("keydown", guard, true);
// Firefox presses a button when Space comes up, whatever became of its going down.
document.addEventListener("keyup", (event) => event.key === " " && guard(event), true);
// Someone who points at the page has put the scanner down.
document.addEventListener("pointerdown", () => (guardedUntil = 0), true);
