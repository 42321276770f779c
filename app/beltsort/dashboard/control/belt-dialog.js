// What the dialogs for start, check and resolve share. Each asks a person about one belt, and the
// answer counts only for the belt that they were shown. If the job moves on, the question is over.
//
// A subclass puts its fields in `work` and has these members:
//   suits(job)   whether the question can be put for this status
//   present()    sets the fields up for `seen`
//   update()     redraws them, and returns what still stands in the way of confirming, if anything
//   holdsWork()  whether closing would lose something
//   send()       records the answer

import { Belt } from "../belt/belt.js";
import { actionButton } from "../parts/buttons.js";
import { fill, h, setEnabled, setNote, setShown, setText } from "../parts/dom.js";
import { warn } from "../parts/notices.js";
import { Panel } from "../parts/panel.js";
import { actorName, plain, stateName } from "../parts/terms.js";
import { counted, jobName, moment } from "../parts/words.js";
import { Problem, allItems, jobPath, request } from "../service/api.js";
import { isLive, mayControl, onPoll } from "../service/poll.js";
import { command, explained } from "./commands.js";

// A second jam at one move gives the very same status, and only these events tell the two apart.
const TURNS = ["running", "needs_attention", "resolved", "check_failed"];

async function readJob(id, known) {
  const read = async (response) => [response.headers.get("ETag"), await response.json()];
  const [etag, job] = await request(jobPath(id), { read });
  const events = etag === known?.etag ? known.events : await allItems(jobPath(id, "/events"));
  const turns = events.filter(({ event }) => TURNS.includes(event)).length;
  const { state, restored, plan_revision: revision, progress } = job;
  const question = JSON.stringify([state, restored, revision, progress.moves_done, turns]);
  return { job, etag, events, question };
}

function whatHappened(before, { job, events }) {
  const told = events
    .slice(before.events.length)
    .filter(({ event }) => ["resolved", "check_failed"].includes(event))
    .map(({ event, actor, at, detail, note }) => {
      const did = event === "resolved" ? "answered" : "checked the belt";
      const noted = note ? ` Note: “${note}”.` : "";
      return `At ${moment(at)}, ${actorName(actor)} ${did}: ${plain(detail)}${noted}`;
    });
  const state = `Its state is now “${stateName(job.state)}”.`;
  return ["The job changed while you were looking.", ...told, state].join(" ");
}

export class BeltDialog {
  // What is on show: `job`, `etag`, `events`, `question`, `belt`, and what `Belt.at` gives.
  seen = null;
  work = h("div.stack.work", { hidden: true });
  #visit = null;
  #subject = h("p.subject");
  #ending = h("p", { role: "alert" });
  #again = h("button", { onclick: () => this.open(this.#visit.job) }, "Begin again");
  #over = h("div.callout", { hidden: true }, this.#ending, this.#again);
  #fault = h("p.callout.bad", { role: "alert", hidden: true });
  #obstacle = h("p.obstacle", { role: "status" });

  // `ifLost` says what to do at the belt if the answer is not recorded.
  constructor(title, confirmText, ifLost = "") {
    const holdsWork = () => Boolean(this.seen) && this.holdsWork();
    this.ifLost = ifLost;
    this.panel = new Panel(title, "wide", { holdsWork, ifLost });
    this.confirm = actionButton("button.primary.confirm", confirmText, () => this.#confirm());
    fill(this.panel.body, this.#subject, this.#over, this.work);
    this.panel.notes.append(this.#fault, this.#obstacle);
    fill(this.panel.foot, this.confirm);
    onPoll(() => {
      if (!this.panel.isOpen) return;
      this.show();
      if (isLive()) this.#look();
    });
  }

  open(job) {
    this.#visit = { job, over: false, looking: false, sending: false, unanswered: false };
    this.seen = null;
    this.complain("");
    this.show();
    this.panel.open();
    this.#look();
  }

  complain(text) {
    setNote(this.#fault, text);
  }

  show() {
    const { job, over } = this.#visit;
    const about = `${counted(job.sample_count, "sample")} on arm ${job.arm}`;
    fill(this.#subject, h("strong.name", {}, jobName(job)), h("span.soft", {}, about));
    setShown(this.#over, over);
    setShown(this.#again, this.suits(job));
    setShown(this.work, Boolean(this.seen));
    const obstacle = this.seen ? this.update() : !over && "Loading the belt…";
    setNote(this.#obstacle, obstacle);
    setEnabled(this.confirm, Boolean(this.seen) && !obstacle && mayControl());
  }

  // Takes the fields away, and says why.
  end(text, kind) {
    this.#visit.over = true;
    this.seen = null;
    this.complain("");
    setText(this.#ending, text);
    this.#over.className = `callout ${kind}`;
    this.show();
    if (!this.panel.isOpen && kind === "bad") warn("command", text);
  }

  // A reset changes the ETag but not the question, so the status is read once more first.
  async post(action, json) {
    const visit = this.#visit;
    const now = await readJob(visit.job.id, this.seen).catch(({ message }) => {
      throw new Problem("unsent", `Nothing was sent. ${message}`);
    });
    if (visit !== this.#visit || !this.panel.isOpen || !this.#follow(now)) {
      throw new Problem("unsent", "Nothing was sent.");
    }
    const options = { json, headers: { "If-Match": now.etag }, seconds: 120 };
    const answer = await command(now.job.arm, jobPath(now.job.id, `/${action}`), options);
    if (visit !== this.#visit) throw new Problem("no_answer", "You left before the answer came.");
    return answer;
  }

  async #look() {
    const visit = this.#visit;
    if (visit.looking || visit.sending || visit.over) return;
    visit.looking = true;
    const current = () => visit === this.#visit && !visit.sending && !visit.over;
    try {
      const now = await readJob(visit.job.id, this.seen);
      if (current() && this.seen) this.#follow(now);
      else if (current()) await this.#begin(now, current);
    } catch (problem) {
      if (current() && !this.seen) this.complain(`${problem.message} Trying again.`);
    }
    visit.looking = false;
    this.show();
  }

  async #begin(now, current) {
    const { job } = now;
    this.#visit.job = job;
    if (!this.suits(job)) {
      const state = `The job's state is “${stateName(job.state)}”.`;
      return this.end(`That can't be done now. ${state} ${plain(job.reason?.message)}`, "warn");
    }
    const belt = new Belt(job);
    const lie = await belt.at(job);
    if (!current()) return;
    this.seen = { ...now, belt, ...lie };
    this.complain("");
    setShown(this.work, true);
    this.present();
  }

  // Returns false, and ends the question, if the job has moved on.
  #follow(now) {
    this.#visit.job = now.job;
    if (now.question === this.seen.question) return Boolean(Object.assign(this.seen, now));
    const yours = this.#visit.unanswered
      ? "Your own request got no answer, so this may be its doing."
      : "Your answer was not recorded.";
    this.end(`${whatHappened(this.seen, now)} ${yours} ${this.ifLost}`, "bad");
    return false;
  }

  async #confirm() {
    const visit = this.#visit;
    visit.sending = this.work.inert = true;
    this.complain("");
    try {
      await this.send();
    } catch (problem) {
      visit.unanswered ||= problem.mayHaveActed;
      const text = explained(problem);
      const onShow = visit === this.#visit && this.panel.isOpen;
      if (!onShow) warn("command", `“${jobName(visit.job)}”: ${text}`);
      else if (!visit.over) this.complain(text);
    }
    visit.sending = this.work.inert = false;
    if (this.panel.isOpen) this.#look();
  }
}
