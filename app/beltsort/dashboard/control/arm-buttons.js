// Reset an arm, and lock it out. A reset names the stop that the person has been shown.

import { actionButton, ask } from "../parts/buttons.js";
import { h, setEnabled } from "../parts/dom.js";
import { warn } from "../parts/notices.js";
import { requestInWords } from "../parts/terms.js";
import { armPath, request } from "../service/api.js";
import { may } from "../service/poll.js";
import { attempt, command } from "./commands.js";
import { holdsLock, liftingLock } from "./locks.js";
import { pressStop } from "./stops.js";

const NEWS = "Someone has stopped this arm since you first saw it. Nothing was reset.";

const noteField = () => h("input", { maxlength: 200, autocomplete: "off" });

function reset({ name, stopped }, more = {}) {
  const options = { seconds: 20, json: { stop: stopped.id, ...more } };
  return attempt(`reset ${name}`, async () => {
    try {
      const answer = await liftingLock(name, () => command(name, armPath(name, "/reset"), options));
      if (answer.confirmed) return;
      const still = answer.stopped ? ", so it was still stopped" : "";
      warn("command", `Arm ${name} did not confirm the reset${still}.`);
    } catch (problem) {
      if (!["stale", "locked_out"].includes(problem.code)) throw problem;
      const arm = await request(armPath(name));
      if (arm.stopped) askToReset(arm, problem.code === "stale" ? NEWS : problem.message);
    }
  });
}

// People may share a token, so even one's own lock-out is not lifted by a single click.
function askToReset(arm, news) {
  const { requests, locked } = arm.stopped;
  const force = locked && !holdsLock(arm);
  const note = noteField();
  const verb = force ? "Override" : "Lift";
  ask({
    title: locked ? `${verb} the lock-out?` : "Reset this arm?",
    body: [
      news && h("p.callout.bad", { role: "alert" }, news),
      ...requests.map((one) => h("p.request", {}, requestInWords(one))),
      h("p.callout.warn", {}, `Make sure that nobody is working at arm ${arm.name}.`),
      force && h("label.field", {}, "Why, for the log", note),
    ],
    no: locked ? "Leave it locked" : "Leave it stopped",
    yes: force ? "Force the reset" : locked ? "Lift and reset" : "Reset the arm",
    then: () => reset(arm, { force, note: note.value.trim() || null }),
  });
}

export class ResetButton {
  // A later stop than this one is easily overlooked, so the button asks before it lifts that.
  #firstStop = null;
  element = actionButton("button", "Reset arm", () => {
    const { id, locked } = this.arm.stopped;
    return locked || id !== this.#firstStop ? askToReset(this.arm) : reset(this.arm);
  });

  // A dialog gives the `firstStop`: the id that the arm had when it was opened.
  show(arm, firstStop = this.#firstStop ?? arm?.stopped?.id) {
    this.arm = arm;
    this.#firstStop = arm?.stopped ? firstStop : null;
    setEnabled(this.element, Boolean(arm?.stopped) && may("reset"));
  }
}

export class LockButton {
  element = actionButton("button", "Lock out", () => this.#ask(this.arm.name));

  show(arm) {
    this.arm = arm;
    setEnabled(this.element, may("lock"));
  }

  #ask(name) {
    const note = noteField();
    const effect = `This stops arm ${name} at once. Whoever resets it is shown your note first.`;
    ask({
      title: "Lock this arm out?",
      body: [h("p", {}, effect), h("label.field", {}, "Why, for the others", note)],
      field: note,
      yes: "Stop and lock",
      then: () => pressStop(name, { lock: true, note: note.value.trim() || null }),
    });
  }
}
