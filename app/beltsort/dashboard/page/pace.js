// Works out the time that a running job has left. The service counts only the arm's own time, which
// on a very fast arm is a small part of the whole, so the pace seen from here sets a lower limit.

import { believable } from "../parts/words.js";

// Over fewer moves than this, one slow move would pass for the pace.
const ENOUGH_MOVES = 50;

export class Pace {
  #mark = null;

  secondsLeft({ id, state, progress }) {
    const { moves_done: done, moves_total: total, eta_seconds: eta } = progress;
    const now = performance.now() / 1000;
    if (state !== "running") this.#mark = null;
    else if (this.#mark?.id !== id) this.#mark = { id, done, at: now };
    const moves = done - (this.#mark?.done ?? done);
    const given = believable(eta, total - done);
    if (moves < ENOUGH_MOVES) return given;
    const seen = ((now - this.#mark.at) / moves) * (total - done);
    return given === null || seen > 2 * given ? seen : given;
  }
}
