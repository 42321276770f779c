// The one poll of the arms, and whether what it last gave can still be called live.

import { allItems, request } from "./api.js";
import { POLL } from "./lanes.js";
import { isSignedIn, token } from "./token.js";

const PERIOD_MS = 1000;
// The service itself may wait 2 s for its store before it answers.
const STALE_MS = 3500;
// bench-2 comes before bench-10.
const BY_NAME = new Intl.Collator("en", { numeric: true });

// `link` is connecting, live, lost or locked (a token is needed).
// `askedAt` is when the poll that gave `arms` was sent, on the clock of `performance.now`.
export const lab = { arms: [], link: "connecting", problem: null, heardAt: null, askedAt: 0 };
export const isLive = () => lab.link === "live";
// What `/v1/me` said of the caller. Until that is known, the page offers everything.
export const me = () => (caller?.token === token() ? caller : null);
export const callerName = () => me()?.name ?? "local";
const allows = (action) => me()?.actions.includes(action) ?? true;
export const may = (action) => isLive() && allows(action);
export const mayStop = () => (lab.link !== "locked" || isSignedIn()) && allows("stop");
export const isFresh = (time) => Date.now() - time < STALE_MS;
// Whether `lab.arms` is live, and was asked for no earlier than this time of day.
export const isPolledSince = (time) =>
  isLive() && time <= Date.now() - (performance.now() - lab.askedAt);
export const armNamed = (name) => lab.arms.find((arm) => arm.name === name);

const listeners = [];
let caller = null;
let again = false;
let wake = () => {};

export const onPoll = (listener) => listeners.push(listener);

export function pollNow() {
  again = true;
  wake();
}

export async function pollForever() {
  // A page that wakes from sleep must not show old figures while its first poll is out.
  setInterval(checkAge, 250);
  document.addEventListener("visibilitychange", () => {
    checkAge();
    pollNow();
  });
  for (;;) {
    again = false;
    const askedAt = performance.now();
    try {
      const arms = await allItems("v1/arms", { lane: POLL, seconds: 5 });
      arms.sort((x, y) => BY_NAME.compare(x.name, y.name));
      const heardAt = Date.now();
      await learnRole();
      publish({ arms, askedAt, link: "live", problem: null, heardAt });
    } catch (problem) {
      publish({ link: problem.code === "unauthorized" ? "locked" : "lost", problem });
    }
    if (again) continue;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, Math.max(100, askedAt + PERIOD_MS - performance.now()));
    });
  }
}

// Asked with every poll, since a role can change with no outage that this page would notice.
async function learnRole() {
  const bearer = token();
  try {
    caller = { ...(await request("v1/me", { lane: POLL, seconds: 2, bearer })), token: bearer };
  } catch {
    // The arms and their STOPs must show all the same. The next poll asks again.
  }
}

function checkAge() {
  if (isLive() && !isFresh(lab.heardAt)) publish({ link: "lost" });
}

function publish(news) {
  Object.assign(lab, news);
  for (const listener of listeners) {
    // A fault in one view must not end the poll and leave the others frozen.
    try {
      listener();
    } catch (error) {
      reportError(error);
    }
  }
}
