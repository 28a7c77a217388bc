// Times are milliseconds since the epoch. A "wall" time is what the clocks of
// a zone show, read as if it were UTC.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

let skew = 0;

/** The server's time, since a laptop's clock can be minutes off. */
export const now = () => Date.now() + skew;

/** @param {string | null} header A reply's Date, which counts whole seconds. */
export function setClock(header) {
  const error = Date.parse(header ?? "") + SECOND / 2 - now();
  if (Math.abs(error) > 3 * SECOND) skew += error;
}

/** @param {number} time */
export const iso = (time) => new Date(time).toISOString();

/** @type {Map<string, Intl.DateTimeFormat>} */
const offsets = new Map();

/**
 * @param {number} time
 * @param {string} timeZone
 */
export function toWall(time, timeZone) {
  const format = offsets.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  offsets.set(timeZone, format);
  const [, sign = "+", hours = "0", minutes = "0"] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
  return time + Number(sign + hours) * HOUR + Number(sign + minutes) * MINUTE;
}

/**
 * The first instant of a wall time, also where the clocks skip or repeat it.
 * @param {number} wall
 * @param {string} zone
 */
export function fromWall(wall, zone) {
  const byEitherOffset = [wall - DAY, wall + DAY].map((near) => wall - (toWall(near, zone) - near));
  return Math.min(...byEitherOffset.filter((time) => toWall(time, zone) >= wall));
}

/** @param {string} zone Is where the day that starts at the result is today. */
export const midnight = (zone) => fromWall(Math.floor(toWall(now(), zone) / DAY) * DAY, zone);

/**
 * The start of the cap period that ends at the given time.
 * @param {string} period
 * @param {number} end
 * @param {string} zone
 */
export function periodStart(period, end, zone) {
  if (period === "hour") return end - HOUR;
  const date = new Date(Math.floor(toWall(end, zone) / DAY) * DAY);
  if (period === "month") date.setUTCMonth(date.getUTCMonth() - 1);
  else date.setUTCDate(date.getUTCDate() - (period === "week" ? 7 : 1));
  return fromWall(date.getTime(), zone);
}

/**
 * Writes 2026-01-05 09:30:00.
 * @param {number | string} time
 * @param {string} zone
 */
export const stamp = (time, zone) => iso(toWall(new Date(time).getTime(), zone)).slice(0, 19).replace("T", " ");

/**
 * Writes 2026-01-05T09:30:00.000+05:30.
 * @param {string} time
 * @param {string} zone
 */
export function zoned(time, zone) {
  const wall = toWall(Date.parse(time), zone);
  const offset = wall - Date.parse(time);
  return iso(wall).replace("Z", (offset < 0 ? "-" : "+") + iso(Math.abs(offset)).slice(11, 16));
}

/**
 * Writes a time to come: in 5 min, at 09:30. It has a date unless it is today.
 * @param {string} time
 * @param {string} zone
 */
export function due(time, zone) {
  const [day, clock] = stamp(time, zone).split(" ");
  const today = stamp(now(), zone).startsWith(day);
  const left = Math.max(SECOND, Date.parse(time) - now());
  return `in ${span(left).toLowerCase()}, ${today ? "" : `on ${day} `}at ${clock.slice(0, 5)}`;
}

/** @param {number} length Is written in the unit that suits it. */
export function span(length) {
  if (length < SECOND) return `${Math.round(length)} ms`;
  if (length < 2 * MINUTE) return `${Math.round(length / SECOND)} s`;
  const minutes = Math.round(length / MINUTE);
  if (minutes < 120) return `${minutes} min`;
  if (length < 2 * DAY) return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
  return length < 730 * DAY ? `${Math.round(length / DAY)} days` : "Over 2 years";
}

/**
 * Ends early, without an error, when the signal aborts.
 * @param {number} length
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function sleep(length, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : length);
    signal.addEventListener("abort", wake);
  });
}
