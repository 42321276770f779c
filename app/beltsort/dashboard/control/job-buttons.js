// What can be done to a job. Every button keeps its place, and is off while it does not apply.

import { actionButton, ask } from "../parts/buttons.js";
import { h, setEnabled, setText } from "../parts/dom.js";
import { tell } from "../parts/notices.js";
import { jobName } from "../parts/words.js";
import { jobPath } from "../service/api.js";
import { armNamed, lab, mayControl, maySubmit } from "../service/poll.js";
import { checkDialog } from "./check.js";
import { attempt, command } from "./commands.js";
import { resolveDialog } from "./resolve.js";
import { startDialog } from "./start.js";

const act = (job, action) =>
  attempt(`${action} “${jobName(job)}”`, () => command(job.arm, jobPath(job.id, `/${action}`)));

const subject = (job) => h("p", {}, h("strong", {}, jobName(job)), ` on arm ${job.arm}`);

const ORDER_UNKNOWN =
  "The order of its belt is not known. If you cancel now it stays unknown, and the job can't " +
  "be continued. Resolve it first to keep track of the samples.";

function effectOfCancel({ started_at: started, certain, state }) {
  if (!started) return "It leaves the queue, and nothing moves.";
  if (!certain && state !== "running") return ORDER_UNKNOWN;
  return "A move in flight finishes, and the belt stays as it then lies.";
}

function askToCancel(job) {
  const effect = effectOfCancel(job);
  ask({
    title: "Cancel this job?",
    body: [subject(job), h(effect === ORDER_UNKNOWN ? "p.callout.bad" : "p.soft", {}, effect)],
    no: "Keep the job",
    yes: "Cancel the job",
    // The job may have started, or the arm jammed, while the question was up.
    then() {
      const held = armNamed(job.arm)?.job;
      const changed = held?.id === job.id && effectOfCancel(held) !== effect;
      return changed ? askToCancel(held) : act(job, "cancel");
    },
  });
}

function askToContinue(job) {
  const options = lab.arms.map(({ name }) => h("option", { selected: name === job.arm }, name));
  const arm = h("select", {}, options);
  ask({
    title: "Continue this job?",
    body: [
      subject(job),
      h("p.soft", {}, "This makes a new job for its samples, in the order in which it left them."),
      h("label.field", {}, "Arm", arm),
    ],
    yes: "Queue the rest",
    then: () => attempt(`continue “${jobName(job)}”`, () => continueOn(arm.value, job)),
  });
}

async function continueOn(arm, job) {
  const next = await command(arm, "v1/jobs", { json: { from_job: job.id, arm }, seconds: 120 });
  tell("command", `The rest of “${jobName(job)}” is queued on arm ${arm}.`);
  // Its samples are on that belt already, so no other batch should be offered first.
  const loaded = armNamed(arm)?.last_job?.id === job.id;
  if (loaded && next.queue_position > 1 && mayControl()) await act(next, "promote");
}

const ACTIONS = {
  start: ["button.primary", "Start", (job) => startDialog.open(job)],
  pause: ["button", "Pause", (job) => act(job, "pause")],
  resume: ["button.primary", "Resume", (job) => act(job, "resume")],
  resolve: ["button", "Resolve", (job) => resolveDialog.open(job)],
  cancel: ["button", "Cancel", askToCancel],
  check: ["button", "Check", (job) => checkDialog.open(job)],
  continue: ["button", "Continue", askToContinue],
  promote: ["button", "To the front", (job) => act(job, "promote")],
};

function isOffered(action, job) {
  const listed = [...job.actions, ...job.more_actions];
  if (action === "start") return mayControl() && startDialog.suits(job);
  if (action === "check") return mayControl() && checkDialog.suits(job);
  if (action === "continue") return maySubmit() && listed.includes(action);
  const withdraws = action === "cancel" && !job.started_at;
  return listed.includes(action) && (withdraws ? maySubmit() : mayControl());
}

export class JobButtons {
  #buttons = {};

  constructor(actions = Object.keys(ACTIONS)) {
    for (const action of actions) {
      const [name, text, work] = ACTIONS[action];
      this.#buttons[action] = actionButton(name, text, () => work(this.job));
    }
    this.elements = Object.values(this.#buttons);
  }

  // `job` may be null.
  show(job, live) {
    this.job = job;
    for (const [action, button] of Object.entries(this.#buttons)) {
      setEnabled(button, Boolean(job) && live && isOffered(action, job));
    }
    const { pause, resolve } = this.#buttons;
    // A job at rest takes a pause when it would otherwise go on by itself.
    const resting = job?.state !== "running" && job?.actions.includes("pause");
    if (pause) setText(pause, resting ? "Keep paused" : "Pause");
    // After a failed check, the job's reason says to resolve it.
    const unquestioned = job?.state === "paused" && job.certain;
    if (resolve) setText(resolve, unquestioned ? "Correct" : "Resolve");
    resolve?.classList.toggle("primary", job?.state === "needs_attention");
  }
}
