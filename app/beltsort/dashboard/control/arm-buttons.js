// Reset an arm, and lock it out.

import { actionButton, ask } from "../parts/buttons.js";
import { h, setEnabled } from "../parts/dom.js";
import { warn } from "../parts/notices.js";
import { stopInWords } from "../parts/terms.js";
import { armPath } from "../service/api.js";
import { callerName, mayControl } from "../service/poll.js";
import { attempt, command } from "./commands.js";
import { pressStop } from "./stops.js";

const noteField = () => h("input", { maxlength: 200, autocomplete: "off" });

function reset(name, json) {
  return attempt(`reset ${name}`, async () => {
    try {
      const answer = await command(name, armPath(name, "/reset"), { seconds: 20, json });
      if (answer.confirmed) return;
      const still = answer.stopped ? ", so it was still stopped" : "";
      warn("command", `Arm ${name} did not confirm the reset${still}.`);
    } catch (problem) {
      if (problem.code !== "locked_out") throw problem;
      askToForce(name, problem.message);
    }
  });
}

function askToForce(name, refusal) {
  const note = noteField();
  ask({
    title: "Override the lock-out?",
    body: [h("p.callout.bad", {}, refusal), h("label.field", {}, "Why, for the log", note)],
    no: "Leave it locked",
    yes: "Force the reset",
    then: () => reset(name, { force: true, note: note.value.trim() || null }),
  });
}

// People may share a token, so even one's own lock-out is not lifted by a single click.
function askToLift({ name, stopped }) {
  ask({
    title: "Lift the lock-out?",
    body: [
      h("p", {}, stopInWords(stopped)),
      h("p.callout.warn", {}, `Make sure that nobody is working at arm ${name}.`),
    ],
    no: "Leave it locked",
    yes: "Lift and reset",
    then: () => reset(name),
  });
}

export class ResetButton {
  element = actionButton("button", "Reset arm", () =>
    this.arm.stopped.locked_by.includes(callerName()) ? askToLift(this.arm) : reset(this.arm.name),
  );

  show(arm) {
    this.arm = arm;
    setEnabled(this.element, Boolean(arm?.stopped) && mayControl());
  }
}

export class LockButton {
  element = actionButton("button", "Lock out", () => this.#ask(this.arm.name));

  show(arm) {
    this.arm = arm;
    setEnabled(this.element, mayControl());
  }

  #ask(name) {
    const note = noteField();
    const effect = `This stops arm ${name} at once. Anyone with another token must force a reset.`;
    ask({
      title: "Lock this arm out?",
      body: [h("p", {}, effect), h("label.field", {}, "Why, for the others", note)],
      field: note,
      yes: "Stop and lock",
      then: () => pressStop(name, { lock: true, note: note.value.trim() || null }),
    });
  }
}
