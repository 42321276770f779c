// A scan or a correction that is not recorded yet. It outlasts its dialog and a reload, and while
// it waits, this browser sets the job going only from that dialog. An arm has one belt, so it has
// one draft for each dialog.

import { jobName, moment } from "../parts/words.js";
import { recall, remember } from "../service/memory.js";
import { keepWarning } from "./warnings.js";

// By the action that opens the dialog.
const KINDS = { resolve: "correction", start: "scan", resume: "scan", check: "scan" };

// A correction has people slide samples before their answer is recorded.
export const ifLost = (action) =>
  action === "resolve"
    ? "If you have moved or taken off any samples, the job must not go on until that is recorded."
    : "";

export function draftOf(job, action) {
  const draft = recall(`draft ${action} ${job.arm}`);
  return draft?.job === job.id ? draft : null;
}

// `content` is null when there is nothing to keep.
export function keepDraft(job, action, content) {
  if (!content && !draftOf(job, action)) return;
  const draft = content && { ...content, job: job.id, at: Date.now() };
  remember(`draft ${action} ${job.arm}`, draft);
}

export function dropOutdatedDraft(job, action) {
  const what = `Your ${KINDS[action]} of “${jobName(job)}” from ${moment(draftOf(job, action).at)}`;
  const news = `${what} was not recorded, and the job has moved on. ${ifLost(action)}`;
  keepWarning(`draft ${action} ${job.arm}`, news);
  keepDraft(job, action, null);
}

// The action whose dialog holds unfinished work on this job, if any.
export const unfinished = (job) => Object.keys(KINDS).find((action) => draftOf(job, action));

export function unfinishedInWords(job) {
  const action = unfinished(job);
  return action && `Your ${KINDS[action]} is not recorded yet: finish or discard it.`;
}
