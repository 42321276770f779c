// Says whether the page is in touch with the service.

import { byId, setText } from "../parts/dom.js";
import { moment } from "../parts/words.js";
import { lab, onPoll } from "../service/poll.js";

const NAMES = { live: "Live", lost: "Not connected", locked: "Sign-in needed" };

onPoll(() => {
  const { link, heardAt, problem } = lab;
  document.body.dataset.link = link;
  setText(byId("link"), NAMES[link]);
  byId("lost").hidden = link === "live" || (link === "locked" && !heardAt);
  setText(byId("lost-title"), link === "locked" ? NAMES.locked : "Connection lost");
  const age = heardAt && `What you see is from ${moment(heardAt)}. Arms may still be moving.`;
  const cause = problem && problem.code !== "no_answer" && problem.message;
  setText(
    byId("lost-text"),
    [age, cause, link === "lost" && "Trying again."].filter(Boolean).join(" "),
  );

  const waiting = lab.arms.some((arm) => arm.state === "stopped" || arm.job?.needs_person);
  const flag = link !== "live" ? NAMES[link] : waiting && "Waiting for you";
  document.title = flag ? `${flag} · beltsort` : "beltsort";
});
