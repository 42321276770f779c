// Draws a belt on a canvas, and turns the stretch that the arm is reversing.
//
// A scene has `samples` and `order`, and may have a `move` with its `tag`, the count of `settled`
// samples, `doubt`, the `failed` stretches, the positions that are to `keep` their samples, and
// `turn`: a `key` that names the move in flight, and its `seconds`.

import { h } from "../parts/dom.js";
import { number } from "../parts/words.js";
import { layOut, ticks } from "./bars.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");
const DARK = matchMedia("(prefers-color-scheme: dark)");
// The shortest sample's share of the chart's height.
const STUB = 0.15;

export class Chart {
  element = h("canvas.chart", { role: "img" });
  #pen = this.element.getContext("2d");
  #scene = null;
  #turn = null;
  #frame = 0;

  // `onLayout` is told how many samples a bar stands for.
  constructor(onLayout = () => {}) {
    this.onLayout = onLayout;
    new ResizeObserver(() => this.#prepare()).observe(this.element);
    DARK.addEventListener("change", () => this.#prepare());
  }

  show(scene, description = "") {
    const turn = STILL.matches ? null : scene?.turn;
    if (turn?.key !== this.#turn?.key) this.#turn = turn && { ...turn, start: performance.now() };
    this.#scene = scene;
    this.element.setAttribute("aria-label", description + (scene ? heightsOf(scene) : ""));
    this.#prepare();
  }

  #prepare() {
    cancelAnimationFrame(this.#frame);
    const { element } = this;
    const { clientWidth: width, clientHeight: height } = element;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(height * devicePixelRatio);
    if (!width || !this.#scene?.order.length) return;

    const style = getComputedStyle(element);
    const em = parseFloat(style.fontSize);
    const pen = this.#pen;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `500 ${em}px ${style.fontFamily}`;
    pen.textAlign = "center";
    const { bars, slot, run } = layOut(this.#scene, width);
    // A label that was cut short could name another sample, so they all fit or none is shown.
    const fitting = (texts) =>
      slot > em &&
      height > em * 10 &&
      texts?.some(Boolean) &&
      texts.every((text) => pen.measureText(text).width < slot - 4) &&
      texts;
    const [ids, heights] = [fitting(this.#scene.samples.ids), fitting(this.#scene.samples.heights)];
    const floor = height - em * (ids ? 3.6 : 2.2);
    const tallest = Math.max(em / 2, floor - em * (heights ? 4.4 : 3.2));
    const ink = (name) => style.getPropertyValue(`--${name}`);
    this.layout = { width, height, em, bars, slot, run, ids, heights, floor, tallest, ink };
    this.onLayout(run);
    this.#draw();
  }

  #draw() {
    const { width, height } = this.layout;
    const turn = this.#turn;
    const part = turn ? Math.min(1, (performance.now() - turn.start) / (turn.seconds * 1000)) : 0;
    this.#pen.clearRect(0, 0, width, height);
    this.#drawAxis();
    if (this.#scene.move) this.#drawMark();
    this.#drawFlags();
    this.#drawBars(
      Math.cos(Math.PI * part * part * (3 - 2 * part)),
      turn ? Math.min(1, part * 6) : 0,
    );
    if (turn && part < 1) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  // `facing` goes from 1 to -1 as the stretch turns. It stays lifted until the move is done.
  #drawBars(facing, lift) {
    const { em, bars, slot, run, ids, heights, floor, tallest, ink } = this.layout;
    const { move, doubt } = this.#scene;
    const pen = this.#pen;
    const pivot = move ? ((move[0] - 1 + move[1]) / 2) * slot : 0;
    const marked = ink(doubt ? "warn" : "accent");
    const [inks, soft] = [{ plain: ink("bar"), settled: ink("good"), marked }, ink("soft")];
    const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
    for (const bar of bars) {
      const held = bar.kind === "marked";
      const x = held ? pivot + (bar.x - pivot) * facing : bar.x;
      const base = floor - (held ? lift * em * 0.6 : 0);
      const gap = Math.max(1, bar.pitch * 0.22, bar.pitch - em * 5);
      const wide = (bar.pitch - gap) * (held ? Math.max(0.3, Math.abs(facing)) : 1);
      const [left, right] = [snap(x - wide / 2), snap(x + wide / 2)];
      const [low, high] = [bar.level, bar.high].map(
        (level) => tallest * (STUB + (1 - STUB) * level),
      );
      if (Number.isNaN(bar.level)) {
        this.#drawEmptySlot(left, right, base);
        continue;
      }
      const hollow = held && doubt && run === 1;
      pen.fillStyle = pen.strokeStyle = inks[bar.kind];
      pen.globalAlpha = 0.2;
      if (high > low) pen.fillRect(left, base - high, Math.max(1, right - left), high - low);
      pen.globalAlpha = hollow ? 0.3 : 1;
      pen.beginPath();
      const round = run > 1 ? 0 : Math.min(4, wide / 3);
      pen.roundRect(left, base - low, Math.max(1, right - left), low, [round, round, 0, 0]);
      pen.fill();
      pen.globalAlpha = 1;
      if (hollow) pen.stroke();
      if (held && Math.abs(facing) < 0.9) continue;
      pen.fillStyle = soft;
      if (heights) pen.fillText(heights[bar.sample], x, base - high - em * 0.4);
      if (ids) pen.fillText(ids[bar.sample], x, floor + em * 1.7);
    }
  }

  #drawEmptySlot(left, right, base) {
    const { tallest, ink } = this.layout;
    const pen = this.#pen;
    pen.strokeStyle = ink("soft");
    pen.setLineDash([2, 2]);
    pen.strokeRect(left + 0.5, base - tallest * STUB, right - left - 1, tallest * STUB);
    pen.setLineDash([]);
  }

  // A stray past the last sample is flagged at the belt's end.
  #drawFlags() {
    const { em, width, slot, floor, ink } = this.layout;
    const { failed = [], keep } = this.#scene;
    const pen = this.#pen;
    const flags = [
      ...(keep ?? []).map((position) => [position, position, "accent", "◆"]),
      ...failed.map(([first, last]) => [first, last, "bad", "✕"]),
    ];
    for (const [first, last, colour, sign] of flags) {
      const [left, wide] = [
        Math.min((first - 1) * slot, width - 3),
        Math.max(3, (last - first + 1) * slot),
      ];
      pen.fillStyle = ink(colour);
      pen.globalAlpha = 0.18;
      pen.fillRect(left, em * 1.9, wide, floor - em * 1.9);
      pen.globalAlpha = 1;
      pen.fillRect(left, floor + 2, wide, 5);
      this.#write(sign, left + wide / 2, em * 2.9);
    }
  }

  #drawAxis() {
    const { width, height, em, slot, floor, ink } = this.layout;
    const { order, settled = 0 } = this.#scene;
    const pen = this.#pen;
    pen.fillStyle = ink("edge");
    pen.fillRect(0, floor + 2, width, 2);
    pen.fillStyle = ink("good");
    pen.fillRect(0, floor + 2, settled * slot, 5);
    pen.fillStyle = ink("soft");
    const gap = pen.measureText(number(order.length)).width * (slot > 1.6 * em ? 1 : 1.8) + em / 2;
    for (const position of ticks(order.length, slot, gap)) {
      this.#write(number(position), (position - 0.5) * slot, height - em * 0.4);
    }
  }

  #drawMark() {
    const { em, slot, floor, ink } = this.layout;
    const { move, tag, doubt } = this.#scene;
    const pen = this.#pen;
    const [left, right, top] = [(move[0] - 1) * slot + 1, move[1] * slot - 1, em * 1.7];
    pen.fillStyle = pen.strokeStyle = ink(doubt ? "warn" : "accent");
    pen.globalAlpha = 0.07;
    pen.fillRect(left, top, right - left, floor - top);
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    pen.setLineDash(doubt ? [6, 4] : []);
    pen.beginPath();
    pen.moveTo(left, top + em * 0.7);
    pen.lineTo(left, top);
    pen.lineTo(right, top);
    pen.lineTo(right, top + em * 0.7);
    pen.stroke();
    pen.setLineDash([]);
    pen.lineWidth = 1;
    this.#write(tag, (left + right) / 2, top - em * 0.55);
  }

  #write(text, x, y) {
    const half = this.#pen.measureText(text).width / 2;
    this.#pen.fillText(text, Math.max(half, Math.min(this.layout.width - half, x)), y);
  }
}

// For those who can't see the bars.
function heightsOf({ samples: { heights }, order }) {
  if (!heights || order.length > 100) return "";
  return ` Heights: ${Array.from(order, (index) => heights[index] || "empty").join(", ")}`;
}
