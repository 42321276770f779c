// What can be done to a job. Every button keeps its place, and is off while it does not apply.
// Only the next step stands out.

import { actionButton, ask } from "../parts/buttons.js";
import { h, isEnabled, setEnabled, setText } from "../parts/dom.js";
import { tell, warn } from "../parts/notices.js";
import { jobName } from "../parts/words.js";
import { allItems, jobPath } from "../service/api.js";
import { armNamed, may } from "../service/poll.js";
import { checkDialog, resumeDialog } from "./check.js";
import { attempt, command } from "./commands.js";
import { unfinished } from "./drafts.js";
import { resolveDialog } from "./resolve.js";
import { startDialog } from "./start.js";

// A click that comes this soon after another job took a button over was meant for the one before.
const LATE_MS = 1500;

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

async function askToContinue(job) {
  const arms = await allItems("v1/arms", { query: { continues: job.id } });
  if (!arms.length) return warn("command", `No arm can take the samples of “${jobName(job)}”.`);
  const options = arms.map(({ name }) => h("option", { selected: name === job.arm }, name));
  const arm = h("select", {}, options);
  const again = job.verified === "failed";
  const from = again ? "which starts from your scan" : "in the order in which it left them";
  ask({
    title: again ? "Sort this belt again?" : "Continue this job?",
    body: [
      subject(job),
      h("p.soft", {}, `This makes a new job for its samples, ${from}.`),
      h("label.field", {}, "Arm", arm),
    ],
    yes: again ? "Queue it" : "Queue the rest",
    then: () => attempt(`continue “${jobName(job)}”`, () => continueOn(arm.value, job)),
  });
}

async function continueOn(arm, job) {
  const next = await command(arm, "v1/jobs", { json: { from_job: job.id, arm }, seconds: 120 });
  tell("command", `The rest of “${jobName(job)}” is queued on arm ${arm}.`);
  // Its samples are on that belt already, so no other batch should be offered first.
  const loaded = armNamed(arm)?.last_job?.id === job.id;
  if (loaded && next.queue_position > 1 && may("promote")) await act(next, "promote");
}

function resume(job) {
  const asks = job.reason?.params.needs_reading || unfinished(job) === "resume";
  return asks ? resumeDialog.open(job) : act(job, "resume");
}

const ACTIONS = {
  resolve: ["Resolve", (job) => resolveDialog.open(job)],
  resume: ["Resume", resume],
  pause: ["Pause", (job) => act(job, "pause")],
  start: ["Start", (job) => startDialog.open(job)],
  check: ["Check", (job) => checkDialog.open(job)],
  continue: ["Continue", (job) => attempt("list the arms", () => askToContinue(job))],
  cancel: ["Cancel", askToCancel],
  promote: ["To the front", (job) => act(job, "promote")],
};

function isOffered(action, job) {
  if (!may(action === "cancel" && !job.started_at ? "withdraw" : action)) return false;
  if (action === "start") return startDialog.suits(job);
  if (action === "check") return checkDialog.suits(job);
  // The job does not know of what was scanned or taken off until that is recorded.
  const held = ["resume", "continue"].includes(action) && unfinished(job);
  return job.actions.includes(action) && (!held || held === action);
}

// `buttons` has each button by its action, and `concerned` the jobs and arms that they act on.
export function markNextStep(buttons, concerned) {
  const steps = concerned.flatMap((one) =>
    one ? [unfinished(one), ...(one.reason?.remedies ?? [])] : [],
  );
  const next = steps
    .map((step) => step?.replace("_with_reading", ""))
    .find((step) => buttons[step] && isEnabled(buttons[step]));
  for (const [action, button] of Object.entries(buttons)) {
    button.classList.toggle("primary", action === next);
    button.tabIndex = isEnabled(button) ? 0 : -1;
  }
}

export class JobButtons {
  byAction = {};
  #takenOverAt = -Infinity;

  constructor(actions = Object.keys(ACTIONS)) {
    for (const action of actions) {
      this.byAction[action] = actionButton("button", ACTIONS[action][0], () => this.#press(action));
    }
    this.elements = Object.values(this.byAction);
  }

  // The other buttons ask first, and name the job as they do.
  #press(action) {
    const late = performance.now() - this.#takenOverAt < LATE_MS;
    if (!late || !["pause", "resume"].includes(action)) return ACTIONS[action][1](this.job);
    return warn("command", `Nothing was done: “${jobName(this.job)}” has only just taken the arm.`);
  }

  // `job` may be null.
  show(job, live) {
    const before = this.job;
    if (before && job?.id !== before.id && !before.finished_at)
      this.#takenOverAt = performance.now();
    this.job = job;
    for (const [action, button] of Object.entries(this.byAction)) {
      setEnabled(button, Boolean(job) && live && isOffered(action, job));
    }
    const { pause, resolve, continue: again } = this.byAction;
    if (!pause) return;
    // A job at rest takes a pause when it would otherwise go on by itself.
    const resting = job?.state !== "running" && job?.actions.includes("pause");
    setText(pause, resting ? "Keep paused" : "Pause");
    setText(resolve, job?.state === "paused" && job.certain ? "Correct" : "Resolve");
    setText(again, job?.finished_at && job.verified === "failed" ? "Sort again" : "Continue");
  }
}
