// A card for each arm: its state, the job on its belt, its controls and the next batch.
// Nothing on a card changes its place or size, so a late click never finds another control.

import { LockButton, ResetButton } from "../control/arm-buttons.js";
import { unfinished } from "../control/drafts.js";
import { JobButtons, markNextStep } from "../control/job-buttons.js";
import { tookLock } from "../control/locks.js";
import { Chip } from "../parts/chip.js";
import { KeyedList, byId, h, setText } from "../parts/dom.js";
import { jobAddress, queueAddress } from "../parts/routes.js";
import { armState } from "../parts/terms.js";
import { counted, jobName, number, workOf } from "../parts/words.js";
import { isLive, lab, onPoll } from "../service/poll.js";
import { JobView } from "./job-view.js";

const LONG_NAME = 18;

class NextBatch {
  #name = h("a.name");
  #size = h("span.soft");
  start = new JobButtons(["start"]);

  constructor(arm) {
    this.queue = h("a.count", { href: queueAddress(arm) });
    const what = h("div.what", {}, this.#name, this.#size);
    this.element = h("div.next", {}, what, this.queue, this.start.elements);
  }

  show({ next_job: job, queued }) {
    this.#name.hidden = !job;
    if (job) {
      setText(this.#name, `Next: ${jobName(job)}`);
      this.#name.href = jobAddress(job.id);
    }
    const failed = job?.failed_positions.length > 0 && "✕ It failed a check";
    const begun = job && unfinished(job) && "Its scan is not finished";
    setText(this.#size, job ? failed || begun || workOf(job) : "No batch is waiting.");
    setText(this.queue, `${number(queued)} queued`);
    this.start.show(job, isLive());
  }
}

class ArmCard {
  #chip = new Chip();
  #about = h("span.soft");
  #job = new JobView();
  #buttons = new JobButtons(["resolve", "resume", "pause", "check", "continue", "cancel"]);
  #reset = new ResetButton();
  #lock = new LockButton();

  constructor({ name }) {
    this.next = new NextBatch(name);
    this.element = h(
      "section.card.arm",
      { "aria-label": `Arm ${name}`, tabindex: -1 },
      h(
        "header.card-head",
        {},
        h(name.length > LONG_NAME ? "h2.long" : "h2", {}, name),
        this.#about,
        this.#chip.element,
      ),
      this.#job.element,
      h("div.slots", {}, this.#reset.element, this.#buttons.elements, this.#lock.element),
      this.next.element,
    );
  }

  show(arm) {
    const limits = [
      arm.slots && counted(arm.slots, "slot"),
      arm.reach && `reach ${number(arm.reach)}`,
      arm.sensors?.join(" and "),
    ];
    setText(this.#about, [arm.driver, ...limits].filter(Boolean).join(" · "));
    this.element.dataset.state = armState(arm);
    this.#chip.show(armState(arm), isLive());
    const job = arm.job ?? arm.last_job;
    this.#job.show(job, arm, isLive());
    this.#buttons.show(job, isLive());
    this.#reset.show(arm);
    this.#lock.show(arm);
    this.next.show(arm);
    const own = { reset: this.#reset.element, lock: this.#lock.element };
    const buttons = { ...own, ...this.#buttons.byAction, ...this.next.start.byAction };
    // Another person's lock-out is to be waited for.
    const waits = arm.stopped?.locked && !tookLock(arm);
    markNextStep(buttons, waits ? [] : [job, arm, arm.next_job]);
  }
}

const cards = new KeyedList(
  byId("arms"),
  (arm) => arm.name,
  (arm) => new ArmCard(arm),
);

onPoll(() => {
  cards.show(lab.arms);
  byId("no-arms").hidden = !isLive() || lab.arms.length > 0;
});

export const focusArm = (name) => cards.views.get(name)?.element.focus();
