// The history. It is read when an arm changes, and every few seconds besides, since a short job
// can come and go between two polls.

import { request } from "./api.js";
import { isFresh, isLive, lab, onPoll } from "./poll.js";

const PERIOD_MS = 4000;
const PAGE = 20;

// `trail` holds the query of each page up to the one on show.
export const lists = { page: null, trail: [{}], problem: null };

const listeners = [];
let readFor = null;
let askedAt = 0;
let reading = false;

export const onLists = (listener) => listeners.push(listener);
export const listsAreLive = () => isLive() && !lists.problem && (!reading || isFresh(askedAt));

export function refreshLists() {
  readFor = null;
}

export function turnTo(trail) {
  Object.assign(lists, { trail, page: null });
  refreshLists();
  read();
}

const summary = () =>
  JSON.stringify(
    lab.arms.map(({ queued, job, last_job: last }) => [queued, job?.id, job?.state, last?.id]),
  );

async function read() {
  if (reading || !isLive() || (readFor === summary() && Date.now() - askedAt < PERIOD_MS)) return;
  reading = true;
  askedAt = Date.now();
  readFor = summary();
  const { trail } = lists;
  try {
    const page = await request("v1/jobs", { query: { limit: PAGE, ...trail.at(-1) } });
    lists.problem = null;
    if (trail === lists.trail) lists.page = page;
  } catch (problem) {
    lists.problem = problem;
  }
  reading = false;
  for (const listener of listeners) listener();
  if (readFor === null) read();
}

onPoll(read);
