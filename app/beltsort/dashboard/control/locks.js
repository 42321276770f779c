// A person who has locked an arm out trusts the lock with their hands. They are told, until they
// dismiss it, if it was not taken or if someone else has lifted it.

import { dismiss, warn } from "../parts/notices.js";
import { actorName } from "../parts/terms.js";
import { moment } from "../parts/words.js";
import { request } from "../service/api.js";
import { recall, remember } from "../service/memory.js";
import { callerName, isLive, lab, onPoll } from "../service/poll.js";

// For each arm, the time of this page's last word on its lock. An older poll says nothing of it.
const changedAt = new Map();

const ownLock = (arm) =>
  arm?.stopped?.requests.findLast(({ locked, actor }) => locked && actor === callerName());

// Whether this token can lift a lock, and whether this person is known to have taken one.
export const holdsLock = (arm) => Boolean(ownLock(arm));
export const tookLock = (arm) => holdsLock(arm) && Boolean(recall(`lock ${arm.name}`));

// `arm` is the answer to a lock-out with this `note`, and is undefined if there was none.
export function takeLock(name, arm, note) {
  const lock = ownLock(arm);
  if (!lock || Boolean(lock.note) !== Boolean(note)) {
    const risk = "There is no lock of yours, so keep your hands out.";
    return warn(`lock ${name}`, `Your lock-out of ${name} was NOT taken. ${risk}`);
  }
  dismiss(`lock ${name}`);
  changedAt.set(name, performance.now());
  remember(`lock ${name}`, lock);
}

const stands = (arm, lock) =>
  arm.stopped?.requests.some(({ at, locked }) => locked && at === lock.at);

// Runs a reset of this person's, which is no news to them.
export async function liftingLock(name, reset) {
  const lock = recall(`lock ${name}`);
  remember(`lock ${name}`, null);
  changedAt.set(name, Infinity);
  try {
    return await reset();
  } catch (problem) {
    if (problem.code !== "locked_out" && !problem.mayHaveActed) remember(`lock ${name}`, lock);
    throw problem;
  } finally {
    changedAt.set(name, performance.now());
  }
}

async function warnOfLoss(name, lock) {
  const say = (how) =>
    warn(`lock ${name}`, `Your lock-out of ${name} was ${how}. Keep your hands out: it may move.`);
  say("lifted by someone else");
  const query = { arm: name, since: lock.at };
  const { items } = await request("v1/events", { query }).catch(() => ({ items: [] }));
  const { actor, at, data } =
    items.find(({ event }) => ["reset", "unlocked"].includes(event)) ?? {};
  if (actor) say(`${data.forced ? "forced" : "lifted"} by ${actorName(actor)} at ${moment(at)}`);
}

onPoll(() => {
  for (const arm of isLive() ? lab.arms : []) {
    if (changedAt.get(arm.name) > lab.askedAt) continue;
    const key = `lock ${arm.name}`;
    const lock = recall(key);
    // A token's lock is this person's wherever it was taken. With no tokens, it may be anyone's.
    if (!lock && callerName() !== "local" && ownLock(arm)) remember(key, ownLock(arm));
    if (!lock || stands(arm, lock)) continue;
    remember(key, null);
    warnOfLoss(arm.name, lock);
  }
});
