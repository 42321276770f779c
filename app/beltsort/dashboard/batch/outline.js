// Cuts a plan down to what its preview shows.

import { levelsOf } from "../belt/levels.js";

const LISTED = 12;
const HEIGHTS_LISTED = 100;
// Parsing more than this would hold up the page, and a press on STOP with it.
const LIGHT_BYTES = 256 * 1024;
const WORKER = new URL("outline-worker.js", import.meta.url).href;

// JSON.parse would round them. No id can match this, since the quotes in a string are escaped.
const HEIGHTS = /,\s*"heights"\s*:\s*\[([^\]]*)\]/;

export async function outline(text) {
  const [, list] = HEIGHTS.exec(text);
  const heights = list.split(",").map((height) => height.trim().replace(/\.0$|^null$/, ""));
  const { moves, order, ids, ...plan } = JSON.parse(text.replace(HEIGHTS, ""));
  delete plan.positions;
  const levels = await levelsOf(heights);
  const idOf = new Array(order.length);
  if (ids) order.forEach((origin, rank) => (idOf[origin - 1] = ids[rank]));
  function sample(origin) {
    const [id, height] = [idOf[origin - 1] ?? "", heights[origin - 1]];
    return { id, name: height ? id || `#${origin}` : "empty", height };
  }
  return {
    ...plan,
    levels,
    moveCount: moves.length,
    firstMoves: moves.slice(0, LISTED),
    firstRead: heights.slice(0, HEIGHTS_LISTED).map((_, index) => sample(index + 1)),
    firstSamples: order.slice(0, LISTED).map((origin) => sample(origin).name),
    shortest: sample(levels.findIndex((level) => level === 0) + 1 || order[0]),
    tallest: sample(levels.findLastIndex((level) => level === 1) + 1 || order[0]),
    hasIds: Boolean(ids),
  };
}

let policy = null;

export async function readOutline(response) {
  const body = await response.blob();
  if (body.size <= LIGHT_BYTES) return outline(await body.text());
  policy ??= window.trustedTypes?.createPolicy("outline", { createScriptURL: () => WORKER });
  const worker = new Worker(policy?.createScriptURL("") ?? WORKER, { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data ? resolve(data) : reject(new Error("unreadable plan")));
    worker.onerror = reject;
    worker.postMessage(body);
  }).finally(() => worker.terminate());
}
