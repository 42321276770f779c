// A person who has locked an arm out trusts the lock with their hands. They are told, until they
// dismiss it, if it was not taken or if someone else has lifted it.

import { actorName } from "../parts/terms.js";
import { moment } from "../parts/words.js";
import { request } from "../service/api.js";
import { recall, remember } from "../service/memory.js";
import { callerName, isPolledSince, lab, onPoll } from "../service/poll.js";
import { keepWarning } from "./warnings.js";

// Longer than a reset can take.
const RESET_MS = 30000;

// What this browser knows of its person's lock. A poll from before `since` says nothing of it.
const known = (name) => recall(`lock ${name}`) ?? {};
const note = (name, lock, since = Date.now()) => remember(`lock ${name}`, { lock, since });

const ownLock = (arm) =>
  arm?.stopped?.requests.findLast(({ locked, actor }) => locked && actor === callerName());

// Whether this token can lift a lock, and whether this person is known to have taken one.
export const holdsLock = (arm) => Boolean(ownLock(arm));
export const tookLock = (arm) => holdsLock(arm) && Boolean(known(arm.name).lock);

// `arm` is the answer to a lock-out with this `reason`, and is undefined if there was none.
export function takeLock(name, arm, reason) {
  const lock = ownLock(arm);
  if (!lock || Boolean(lock.note) !== Boolean(reason)) {
    const risk = "There is no lock of yours, so keep your hands out.";
    return keepWarning(`lock ${name}`, `Your lock-out of ${name} was NOT taken. ${risk}`);
  }
  keepWarning(`lock ${name}`, null);
  note(name, lock);
}

const stands = (arm, lock) =>
  arm.stopped?.requests.some(({ at, locked }) => locked && at === lock.at);

// Runs a reset of this person's, which is no news to them.
export async function liftingLock(name, reset) {
  let { lock } = known(name);
  note(name, lock, Date.now() + RESET_MS);
  try {
    const answer = await reset();
    lock = null;
    return answer;
  } catch (problem) {
    // Where others hold a lock too, the reset is refused once it has lifted one's own.
    if (problem.code === "locked_out") lock = null;
    throw problem;
  } finally {
    note(name, lock);
  }
}

async function warnOfLoss(name, lock) {
  const risk = "Keep your hands out: it may move.";
  const say = (how) => keepWarning(`lock ${name}`, `Your lock-out of ${name} was ${how}. ${risk}`);
  say("lifted by someone else");
  const query = { arm: name, since: lock.at };
  const { items } = await request("v1/events", { query }).catch(() => ({ items: [] }));
  const { actor, at, data } =
    items.find(({ event }) => ["reset", "unlocked"].includes(event)) ?? {};
  if (actor) say(`${data.forced ? "forced" : "lifted"} by ${actorName(actor)} at ${moment(at)}`);
}

onPoll(() => {
  for (const arm of lab.arms) {
    const { lock, since = 0 } = known(arm.name);
    if (!isPolledSince(since)) continue;
    // A token's lock is this person's wherever it was taken. With no tokens, it may be anyone's.
    if (!lock && callerName() !== "local" && ownLock(arm)) note(arm.name, ownLock(arm));
    if (!lock || stands(arm, lock)) continue;
    note(arm.name, null);
    warnOfLoss(arm.name, lock);
  }
});
