// Reads a schedule's hours as a person types them.

/** @import {Hours} from "../types.js" */

const WEEKDAYS = /** @type {const} */ (["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);

/**
 * @param {string} typed Such as 9, 9:30 or 09:30.
 * @param {string} latest The last time that is allowed.
 */
function parseClock(typed, latest) {
  const [hours, minutes = "00"] = typed.split(":");
  const clock = `${hours.padStart(2, "0")}:${minutes}`;
  if (clock > latest || minutes > "59") throw new Error(`${typed} is not a time of day from 00:00 to ${latest}.`);
  return clock;
}

/**
 * @param {string} line Such as mon-fri,sun 09:00-17:00.
 * @returns {Hours}
 */
export function parseHours(line) {
  const plain = line
    .trim()
    .toLowerCase()
    .replace(/\s*[-–]\s*/g, "-");
  const [, days = "", from, to] = /^([a-z,\s-]*)(\d\d?(?::\d\d)?)-(\d\d?(?::\d\d)?)$/.exec(plain) ?? [];
  /** @param {string} name */
  const dayNumber = (name) => /** @type {readonly string[]} */ (WEEKDAYS).indexOf(name);
  const ranges = days
    .split(/[,\s]+/)
    .filter(Boolean)
    .map((range) => range.split("-").map(dayNumber));
  const malformed = !from || ranges.some((range) => range.length > 2 || range.includes(-1));
  if (malformed) throw new Error(`“${line.trim()}” is not like mon-fri 09:00-17:00.`);

  // A range may run over the end of the week, as sat-mon does.
  /** @type {(first: number, later: number) => number} */
  const daysBetween = (first, later) => (later - first + 7) % 7;
  const named = WEEKDAYS.filter((_, day) =>
    ranges.some(([first, last = first]) => daysBetween(first, day) <= daysBetween(first, last)),
  );
  return { days: named.length ? named : undefined, from: parseClock(from, "23:59"), to: parseClock(to, "24:00") };
}
