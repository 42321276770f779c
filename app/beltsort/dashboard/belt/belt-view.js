// A job's belt with a caption. Both always come from the same status, even while it catches up.

import { h, setText } from "../parts/dom.js";
import { positionsInWords } from "../parts/terms.js";
import { counted, number, stretch } from "../parts/words.js";
import { Belt } from "./belt.js";
import { Chart } from "./chart.js";

const RETRY_MS = 3000;

export class BeltView {
  #caption = h("span");
  #scale = h("span");
  #chart = new Chart((run) => this.#explain(run));
  element = h(
    "figure.belt",
    {},
    this.#chart.element,
    h("figcaption", {}, this.#caption, this.#scale),
  );
  #belt = null;
  #drawn = null;
  #fetching = null;
  #retryAt = 0;
  #picture = null;

  // `onBelt` is told of each belt that is drawn, with its status, and gets null when there is none.
  constructor(onBelt = () => {}) {
    this.onBelt = onBelt;
  }

  // `moving` is false when the arm is known to stand still, whatever the job's state.
  show(job, live, moving) {
    Object.assign(this, { job, live, moving });
    if (!this.#belt?.follows(job)) {
      this.#belt?.abandon();
      this.#belt = new Belt(job);
      this.#retryAt = 0;
      this.#blank("Loading the belt…");
    }
    const waiting = this.#fetching === this.#belt;
    if (live && !waiting) this.#catchUp();
    else if (this.#drawn) this.#draw();
  }

  async #catchUp() {
    if (performance.now() < this.#retryAt) return;
    const [belt, job] = [this.#belt, this.job];
    this.#fetching = belt;
    try {
      const lie = await belt.at(job);
      if (belt !== this.#belt) return;
      this.#drawn = { job, ...lie };
      this.onBelt(this.#drawn);
      this.#fetching = null;
      this.#draw();
      if (this.live && this.job !== job) this.#catchUp();
    } catch (problem) {
      if (belt !== this.#belt) return;
      this.#fetching = null;
      this.#retryAt = performance.now() + RETRY_MS;
      this.#blank(`The belt can't be shown. ${problem.message} Trying again.`);
    }
  }

  #blank(text) {
    this.#drawn = this.#picture = null;
    this.onBelt(null);
    this.#chart.show(null, text);
    this.element.classList.remove("behind");
    setText(this.#caption, text);
    setText(this.#scale, "");
  }

  #draw() {
    const { job, samples, order } = this.#drawn;
    if (job.restored) return this.#drawBackup();
    const {
      moves_done: done,
      moves_total: total,
      current_move: next,
      reading,
      eta_seconds: eta,
    } = job.progress;
    const failed = job.failed_positions.length > 0;
    const certain = job.certain || job.state === "running";
    const doubt = !certain && (!failed || job.reason?.code === "move_in_doubt");
    // The next move depends on what the arm reads, or on how a failed check is put right.
    const move = reading || (failed && !doubt) ? null : next;
    const behind = done !== this.job.progress.moves_done || job.state !== this.job.state;
    const turning = this.live && this.moving && !behind && move && job.state === "running";
    const verb = doubt
      ? "In doubt:"
      : turning
        ? "Reversing"
        : job.state === "running"
          ? "Move:"
          : "Next:";
    // Selection never comes back to a position before its current move.
    const before = job.strategy === "selection" && move ? move[0] - 1 : 0;
    const settled = failed ? 0 : job.verified === "end" ? order.length : before;
    // The turn must be over before the next poll brings another move.
    const seconds = Math.min(3, Math.max(0.7, (0.5 * eta) / (total - done)));
    const turn = turning ? { key: `${job.id} ${job.plan_revision} ${done}`, seconds } : null;
    const tag = move && `${verb} ${stretch(move)}`;

    const when = done ? `after move ${number(done)}` : "before the first move";
    let caption = turning ? `Move ${number(done + 1)} is in flight.` : `Belt ${when}.`;
    if (settled) caption += ` In place: ${counted(settled, "sample")}.`;
    if (job.state === "succeeded")
      caption = job.verified === "end" ? "Sorted." : "As it should lie now.";
    if (!job.started_at)
      caption = job.finished_at ? "The batch as submitted." : "The batch to load.";
    if (reading) caption = "As it should lie. The arm is reading it.";
    if (!samples.heights.some(Boolean)) caption = "These positions are not measured yet.";
    if (job.keep?.length) caption += " ◆ ends where it began.";
    const unread = ["unreadable", "ambiguous_reading"].includes(job.reason?.code);
    const fault = unread ? "could not be read" : "differs from this";
    if (failed) caption = `The belt ${fault} at ${positionsInWords(job.failed_positions)}.`;
    if (doubt) caption = `The order is not known. This is the belt ${when}.`;
    if (behind && this.live) caption += " Catching up…";
    const scene = {
      samples,
      order,
      move,
      tag,
      settled,
      turn,
      doubt,
      failed: job.failed_positions,
      keep: job.keep,
    };
    const description = tag ? `${caption} ${tag}.` : caption;
    // A belt at rest is not painted again on each poll.
    const picture = `${done} ${description}`;
    if (turn || picture !== this.#picture) this.#chart.show(scene, description);
    this.#picture = picture;
    this.element.classList.toggle("behind", behind || (!certain && !move && !failed));
    setText(this.#caption, caption);
  }

  // The arm may have made any number of moves since, so no move is marked and no sample is settled.
  #drawBackup() {
    const { samples, order } = this.#drawn;
    const caption = "The order is not known. This is the belt as the backup has it.";
    this.#picture = null;
    this.#chart.show({ samples, order }, caption);
    this.element.classList.add("behind");
    setText(this.#caption, caption);
  }

  #explain(run) {
    const scale = `One sample in ${number(run)} is drawn.`;
    setText(this.#scale, run > 1 ? scale : "");
  }
}
