// Turns the API's codes and syntax into an operator's words. No other module spells them out.

import { moment, number, stretch } from "./words.js";

export const JOB_STATES = {
  queued: "Queued",
  running: "Running",
  paused: "Paused",
  needs_attention: "Needs attention",
  succeeded: "Succeeded",
  cancelled: "Cancelled",
  failed: "Failed",
};
const OTHER_STATES = {
  unconfirmed: "Stop NOT confirmed",
  locked: "Locked out",
  promoted: "Moved to the front",
  replanned: "Planned anew",
  unlocked: "Lock-out lifted",
};
export const STRATEGIES = {
  selection: "Selection",
  moves: "Fewest moves",
  seconds: "Least time",
};
export const SHEET_OPTIONS = {
  sheet: "Sheet",
  rows: "Rows",
  height_column: "Height column",
  id_column: "Id column",
  position_column: "Position column",
  delimiter: "Delimiter",
  decimal: "Decimal mark",
  encoding: "Encoding",
};

// Advice that is meant for programs, with what a person at this page does in its place.
// Where no code or field tells the same, the page goes by the service's very words. A test fails
// when the service no longer has one of `SERVICE_WORDS`.
const PHRASES = {
  "Send a token as `Authorization: Bearer TOKEN`.": "Sign in with a token.",
  "Leave the strategy out, or use fewest_moves, for a plan within the reach.":
    "Choose another strategy.",
  "start with a scan and replan": "start it with a scan “in any order”",
  "start that job with a scan and replan": "start that job with a scan “in any order”",
  "Resolve the job with belt, which names each sample by its origin": "Give the order by hand",
  "start it with a scan and no replan": "scan them without “in any order”",
  "Give belt and removed, or ids and removed_ids.": "Give the order of the whole belt.",
  "Name each sample once, in ids or removed_ids.": "Scan each sample once.",
  "The job has changed since that ETag. Read it again, then decide.":
    "The job has just changed, so nothing was done. Look again.",
  "Read it again.": "Look again.",
  ", and send the reading with the start": "",
  "reset it with force, which": "force the reset, which",
  "The belt lies as shown.": "It left the belt as shown.",
  "as `jam_at_move` told it to": "as it is set up to do for practice",
};
const CHOICES_FOLLOW = " You can set ";
const LOCKED_OUT = "locked out by";
export const SERVICE_WORDS = [...Object.keys(PHRASES), CHOICES_FOLLOW, LOCKED_OUT];

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const OPTION = Object.keys(SHEET_OPTIONS).join("|");
// The service puts users' text in quotes. That is matched first, so that it stays as it is.
const SYNTAX = new RegExp(
  [
    String.raw`(?<!\w)(?:'(?:[^'\\]|\\.)*'|"[^"]*")(?!\w)`,
    String.raw`\b(?<option>${OPTION})=`,
    String.raw`\b(?<column>(?:height|id|position)_column)\b`,
    String.raw`\b(?<job>[Jj]ob [0-9a-f]{16})\b`,
    String.raw`(?<=\b(?:by|from|of) )(?<actor>local)(?=\.?(?: |$))`,
    "`(?<code>[^`]*)`",
    ...Object.keys(PHRASES).map(escaped),
  ].join("|"),
  "g",
);

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A message of the service's, as an operator should read it.
export function plain(message) {
  return (message ?? "").replace(SYNTAX, (text, ...rest) => {
    const { option, column, job, actor, code } = rest.at(-1);
    if (option) return `“${SHEET_OPTIONS[option]}” `;
    if (column) return `“${SHEET_OPTIONS[column]}”`;
    if (job) return job.startsWith("J") ? "Another job" : "an earlier job";
    if (actor) return actorName(actor);
    return code ?? PHRASES[text] ?? text;
  });
}

// A refusal's choices become buttons, so the sentence that lists them is left out.
export function refusalInWords({ detail, choices }) {
  const listed = choices?.length ? detail.lastIndexOf(CHOICES_FOLLOW) : -1;
  const text = plain(listed < 0 ? detail : detail.slice(0, listed));
  if (listed >= 0) return capital(text);
  // A whole sentence may begin with a name, which keeps its case.
  return /[.?!]$/.test(text) ? text : `${capital(text)}.`;
}

export function choiceInWords({ option, label }) {
  return /^(column |row )/.test(label) || option === "sheet"
    ? `${SHEET_OPTIONS[option]}: ${label.replace(/^column /, "")}`
    : capital(label);
}

// Event names are open, so one that is new to this page still reads as words.
export const stateName = (code) =>
  JOB_STATES[code] ?? OTHER_STATES[code] ?? capital(code.replaceAll("_", " "));

// The detail of a change of state begins with its cause's code, and may have nothing else.
export function eventDetail({ event, detail }) {
  const [, cause, rest] = (event in JOB_STATES && detail?.match(/^([a-z_]+)(?:: (.*))?$/s)) || [];
  return cause && !rest ? `${stateName(cause)}.` : plain(rest ?? detail);
}

export const actorName = (actor) =>
  ({ local: "a local user", service: "the service" })[actor] ?? actor;

// Which of `STRATEGIES` made a plan or a job.
export const strategyOf = ({ strategy, minimize }) =>
  strategy === "selection" ? strategy : (minimize ?? "moves");

// A job stays `succeeded` when a check finds its belt out of order, and must not look sorted.
export const jobState = ({ state, failed_positions: failed }) =>
  state === "succeeded" && failed.length ? "check_failed" : state;

// The API calls an arm busy whenever a job has it, and stopped before it has confirmed that.
export function armState({ state, stopped, job }) {
  if (stopped) return !stopped.confirmed ? "unconfirmed" : stopped.locked ? "locked" : "stopped";
  return state === "busy" && job && job.state !== "running" ? job.state : state;
}

// Who stopped an arm and why, without what the message `beside` it says already.
export function stopInWords({ at, actor, cause, detail, note, locked_by: lockers }, beside = "") {
  const sentences = [
    `Stop sent by ${actorName(actor)}${at ? ` at ${moment(at)}` : ""}.`,
    cause !== "by_request" && !beside.includes(detail) && plain(detail),
    note && !beside.includes(`"${note}"`) && `Note: “${note}”.`,
    lockers.length &&
      !beside.includes(LOCKED_OUT) &&
      `Locked out by ${lockers.map(actorName).join(" and ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function positionsInWords(stretches) {
  const words = stretches.slice(0, 8).map(([a, b]) => (a === b ? number(a) : stretch([a, b])));
  const single = stretches.length === 1 && stretches[0][0] === stretches[0][1];
  const rest = stretches.length > words.length ? " and more" : "";
  return `${single ? "position" : "positions"} ${words.join(", ")}${rest}`;
}
