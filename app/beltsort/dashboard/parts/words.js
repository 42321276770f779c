// How numbers, times and names are written.

const NUMBERS = new Intl.NumberFormat("en");
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const number = (value) => NUMBERS.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clock = (time) => CLOCK.format(new Date(time));
export const jobName = (job) => job.label || `Job ${job.id.slice(0, 8)}`;
export const stretch = ([a, b]) => `${number(a)} to ${number(b)}`;

// What a person typed as a position or a move, or NaN.
export const wholeNumber = (text) => (/^\d+$/.test(text.trim()) ? Number(text) : NaN);

export function listed(names, most = 12) {
  const rest = names.length > most ? ` and ${number(names.length - most)} more` : "";
  return `${names.slice(0, most).join(", ")}${rest}`;
}

export function moment(time) {
  const day = DAY.format(new Date(time));
  return day === DAY.format(new Date()) ? clock(time) : `${day}, ${clock(time)}`;
}

export function duration(seconds) {
  if (seconds < 1) return "under 1 s";
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(whole / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${number(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

// An instant arm's time leaves out the service's own work on each move, which then takes longest.
export const believable = (seconds, moves) =>
  moves > 100 && seconds < moves / 200 ? null : seconds;

export function estimate(seconds, moves) {
  return believable(seconds, moves) === null ? "not known yet" : duration(seconds);
}

export function workOf({ sample_count: count, progress }) {
  const seconds = believable(progress.eta_seconds, progress.moves_total);
  return counted(count, "sample") + (seconds ? ` · ${duration(seconds)}` : "");
}
