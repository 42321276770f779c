// All jobs, newest first, a page at a time, with a search.

import { KeyedList, byId, h, row, setEnabled, setNote, setText, table } from "../parts/dom.js";
import { Chip } from "../parts/chip.js";
import { jobAddress } from "../parts/routes.js";
import { JOB_STATES, jobState } from "../parts/terms.js";
import { jobName, moment, number } from "../parts/words.js";
import { lists, listsAreLive, onLists, turnTo } from "../service/lists.js";
import { armNamed, onPoll } from "../service/poll.js";
import { downloadButton } from "./downloads.js";

const TYPING_MS = 300;
const FILTERS = { "": "All jobs", ...JOB_STATES, check_failed: "Check failed" };

class HistoryRow {
  #chip = new Chip();
  #samples = h("span");
  #moves = h("span");
  #created = h("span");

  constructor(job) {
    const name = h("a.name", { href: jobAddress(job.id) }, jobName(job));
    this.element = row(
      name,
      job.arm,
      this.#chip.element,
      this.#samples,
      this.#moves,
      this.#created,
    );
  }

  show(listed) {
    // The poll is fresher than the list, and the two must not disagree on one screen.
    const held = armNamed(listed.arm)?.job;
    const job = held?.id === listed.id ? held : listed;
    this.#chip.show(jobState(job), listsAreLive() || Boolean(job.finished_at));
    setText(this.#samples, number(job.sample_count));
    setText(
      this.#moves,
      `${number(job.progress.moves_done)} of ${number(job.progress.moves_total)}`,
    );
    setText(this.#created, moment(job.created_at));
  }
}

const rows = new KeyedList(
  h("tbody"),
  (job) => job.id,
  (job) => new HistoryRow(job),
);
const list = table(["Job", "Arm", "State", "Samples", "Moves", "Submitted"], rows.parent);
const fault = h("p.callout.bad", { hidden: true });
const empty = h("p.empty", { hidden: true });
const newer = h(
  "button.quiet",
  { onclick: () => lists.trail.length > 1 && turnTo(lists.trail.slice(0, -1)) },
  "Newer",
);
const older = h("button.quiet", { onclick: turnToOlder }, "Older");
const pager = h("div.buttons", { hidden: true }, newer, older);
const filter = h(
  "select",
  { "aria-label": "Show jobs", onchange: find },
  Object.entries(FILTERS).map(([value, name]) => h("option", { value }, name)),
);

let typing = 0;
const text = h("input", {
  type: "search",
  maxlength: 200,
  placeholder: "Label, job or sample id",
  "aria-label": "Find a label, a job's id or a sample's id",
  oninput() {
    clearTimeout(typing);
    typing = setTimeout(find, TYPING_MS);
  },
  // The next scan then replaces this one.
  onkeydown: (event) => event.key === "Enter" && text.select(),
});

function find() {
  const kind = filter.value === "check_failed" ? { verified: "failed" } : { state: filter.value };
  turnTo([{ ...kind, search: text.value.trim() }]);
}

function turnToOlder() {
  const cursor = lists.page?.next_cursor;
  if (cursor) turnTo([...lists.trail, { ...lists.trail[0], cursor }]);
}

function show() {
  const { page, problem, trail } = lists;
  const narrowed = filter.value || text.value.trim();
  setNote(fault, problem && `The history is out of date. ${problem.message}`);
  rows.show(page?.items ?? []);
  list.hidden = !page?.items.length;
  setNote(
    empty,
    page?.items.length === 0 && (narrowed ? "No such jobs." : "No jobs yet. Begin with New batch."),
  );
  if (page) pager.hidden = trail.length === 1 && !page.next_cursor;
  setEnabled(newer, trail.length > 1);
  setEnabled(older, Boolean(page?.next_cursor));
}

const log = downloadButton("Event log CSV", () => ["v1/events", "events"]);
const head = h(
  "header.card-head",
  {},
  h("h2", {}, "History"),
  h("div.buttons", {}, text, filter, log),
);
byId("history").append(head, fault, h("div.scroller", {}, list), empty, pager);
onPoll(show);
onLists(show);
