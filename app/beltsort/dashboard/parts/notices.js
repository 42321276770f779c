// Messages about what a person just did. Good news fades; bad news stays until it is dealt with.

import { byId, h } from "./dom.js";

const shown = new Map();

export function dismiss(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

function show(topic, kind, role, text, close) {
  dismiss(topic);
  const notice = h(`div.notice.${kind}`, {}, h("p", { role }, text), close);
  shown.set(topic, notice);
  byId("notices").append(notice);
  return notice;
}

export function warn(topic, text, onDismiss = () => dismiss(topic)) {
  const close = h("button.quiet", { onclick: onDismiss }, "Dismiss");
  show(topic, "bad", "alert", text, close);
}

let speaker = null;

// For a person whose eyes are on the tray.
export function buzz() {
  speaker ??= new AudioContext();
  const tone = new OscillatorNode(speaker, { type: "square", frequency: 220 });
  tone.connect(new GainNode(speaker, { gain: 0.3 })).connect(speaker.destination);
  tone.start();
  tone.stop(speaker.currentTime + 0.4);
}

// It has no button, because a click that came as it faded would land on the control beneath.
export function tell(topic, text) {
  const notice = show(topic, "good", "status", text);
  setTimeout(() => notice.remove(), 6000);
}
