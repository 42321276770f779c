// Warnings that a person must not miss. Any tab may be the first to learn of one, so each shows in
// all of them, and past a reload, until it is dismissed.

import { dismiss, warn } from "../parts/notices.js";
import { recall, remember } from "../service/memory.js";
import { onPoll } from "../service/poll.js";

let shown = {};

// A `text` of null takes the warning back.
export function keepWarning(topic, text) {
  const kept = Object.entries({ ...recall("warnings"), [topic]: text }).filter(([, one]) => one);
  remember("warnings", kept.length ? Object.fromEntries(kept) : null);
  show();
}

function show() {
  const kept = recall("warnings") ?? {};
  for (const topic of Object.keys({ ...shown, ...kept })) {
    if (!kept[topic]) dismiss(topic);
    else if (kept[topic] !== shown[topic]) warn(topic, kept[topic], () => keepWarning(topic, null));
  }
  shown = kept;
}

onPoll(show);
