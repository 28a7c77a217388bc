// Times are milliseconds since the epoch. A "wall" time is what the clocks of
// a zone show, read as if it were UTC.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** How far the server's clock is ahead of this one. */
let skew = 0;

/** @type {number | undefined} The time of a ledger that goes by a test clock, which stands still. */
let testClock;

/** The real time by the server's clock, since a laptop's can be minutes off. It dates what the page itself has seen. */
export const realNow = () => Date.now() + skew;

/** The ledger's time. A range that ends at it includes the newest entry, also if the clock stands still. */
export const now = () => (testClock === undefined ? realNow() : testClock + 1);

/** @param {string | undefined} time */
export function setTestClock(time) {
  testClock = time ? Date.parse(time) : undefined;
}

/** @param {string | null} header A reply's Date, which counts whole seconds. */
export function setClock(header) {
  const error = Date.parse(header ?? "") + SECOND / 2 - realNow();
  if (Math.abs(error) > 3 * SECOND) skew += error;
}

/** @param {number} time */
export const iso = (time) => new Date(time).toISOString();

/** @type {Map<string, Intl.DateTimeFormat>} */
const offsetFormats = new Map();

/**
 * The wall time of an instant.
 * @param {number} time
 * @param {string} timeZone
 */
export function toWall(time, timeZone) {
  const format = offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(timeZone, format);
  const [, sign = "+", hours = "0", minutes = "0"] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
  return time + Number(sign + hours) * HOUR + Number(sign + minutes) * MINUTE;
}

/**
 * The first instant of a wall time, also where the clocks skip or repeat it.
 * @param {number} wall
 * @param {string} zone
 */
export function fromWall(wall, zone) {
  // The offsets of a day before and a day after are the two that can apply.
  const byEitherOffset = [wall - DAY, wall + DAY].map((near) => wall - (toWall(near, zone) - near));
  return Math.min(...byEitherOffset.filter((time) => toWall(time, zone) >= wall));
}

/**
 * The start of today in a zone.
 * @param {string} zone
 */
export const midnight = (zone) => fromWall(Math.floor(toWall(now(), zone) / DAY) * DAY, zone);

/**
 * Writes 2026-01-05 09:30:00.
 * @param {number | string} time
 * @param {string} zone
 */
export function formatTime(time, zone) {
  const wall = toWall(new Date(time).getTime(), zone);
  return iso(wall).slice(0, 19).replace("T", " ");
}

/**
 * Writes 2026-01-05 09:30.
 * @param {number | string} time
 * @param {string} zone
 */
export const formatMinute = (time, zone) => formatTime(time, zone).slice(0, 16);

/**
 * Writes 09:30:00.
 * @param {number | string} time
 * @param {string} zone
 */
export const formatClock = (time, zone) => formatTime(time, zone).slice(11);

/**
 * Writes 2026-01-05T09:30:00.000+05:30.
 * @param {string} time
 * @param {string} zone
 */
export function formatWithOffset(time, zone) {
  const wall = toWall(Date.parse(time), zone);
  const offset = wall - Date.parse(time);
  const sign = offset < 0 ? "-" : "+";
  const hoursAndMinutes = iso(Math.abs(offset)).slice(11, 16);
  return iso(wall).replace("Z", sign + hoursAndMinutes);
}

/**
 * Writes a time to come: in 5 min, at 09:30. It has a date unless it is today.
 * @param {string} time
 * @param {string} zone
 */
export function formatDue(time, zone) {
  const [day, clock] = formatTime(time, zone).split(" ");
  const today = formatTime(now(), zone).startsWith(day);
  const left = Math.max(SECOND, Date.parse(time) - now());
  const date = today ? "" : `on ${day} `;
  return `in ${formatDuration(left).toLowerCase()}, ${date}at ${clock.slice(0, 5)}`;
}

/** @param {number} length Is written in the unit that suits it. */
export function formatDuration(length) {
  if (length < SECOND) return `${Math.round(length)} ms`;
  if (length < 2 * MINUTE) return `${Math.round(length / SECOND)} s`;
  const minutes = Math.round(length / MINUTE);
  if (minutes < 120) return `${minutes} min`;
  if (length < 2 * DAY) {
    const hours = `${Math.floor(minutes / 60)} h`;
    return minutes % 60 ? `${hours} ${minutes % 60} min` : hours;
  }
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
