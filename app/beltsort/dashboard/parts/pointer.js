// Remembers the last clicks, so that a repeated one can't act on a control that has just appeared.

// How far a hand may slip between two clicks, in pixels.
const SLIP = 20;
const REPEAT_MS = 1500;

let last = null;
let beforeLast = null;

function remember({ clientX: x, clientY: y, timeStamp: at, target }) {
  beforeLast = last;
  last = { x, y, at, layer: target.closest(".panel") };
}

document.addEventListener("pointerdown", remember, true);

export const isInLineWithPointer = ({ left, right }) =>
  Boolean(last) && last.x > left - SLIP && last.x < right + SLIP;

// Whether this click repeats the one before, or came in its place after a dialog opened or closed.
export function isRepeat(click) {
  const byKeyboard = click.detail === 0;
  if (byKeyboard || !beforeLast) return false;
  const unmoved = Math.hypot(last.x - beforeLast.x, last.y - beforeLast.y) < SLIP;
  const soon = last.at - beforeLast.at < REPEAT_MS;
  return click.detail > 1 || (unmoved && soon && last.layer !== beforeLast.layer);
}
