// How far a period has got, counted as the rules count it: in the minutes that the schedule is open.

import { MINUTE, now, periodStart, toWall } from "./time.js";

/** @import {Account, Cap, Hours} from "../types.js" */

export const WEEKDAYS = /** @type {const} */ (["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);

const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;

/** @param {string} clock Such as 09:30. */
const minuteOfDay = (clock) => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));

/**
 * @param {Hours[]} hours
 * @returns {Uint8Array} 1 for each open minute of a week that starts on Monday.
 */
function openWeek(hours) {
  const week = new Uint8Array(WEEK_MINUTES);
  for (const { days, from = "00:00", to = "24:00" } of hours) {
    const length = minuteOfDay(to) - minuteOfDay(from) + (to < from ? DAY_MINUTES : 0);
    for (const day of days?.length ? days : WEEKDAYS) {
      const start = WEEKDAYS.indexOf(day) * DAY_MINUTES + minuteOfDay(from);
      week.fill(1, start, start + length);
      // Sunday's night runs on into Monday.
      week.fill(1, 0, Math.max(0, start + length - WEEK_MINUTES));
    }
  }
  return week;
}

/**
 * Counts the minutes in which the schedule is open. Weekly hours are counted in wall time,
 * so a change of the clocks in the range can put it an hour out.
 * @param {Account} account
 * @param {number} from
 * @param {number} to
 */
export function openMinutes({ schedule, timezone }, from, to) {
  const start = Math.floor(Math.max(from, Date.parse(schedule?.starts_at ?? "") || from) / MINUTE);
  const end = Math.ceil(Math.min(to, Date.parse(schedule?.ends_at ?? "") || to) / MINUTE);
  if (end <= start || !schedule?.hours?.length) return Math.max(0, end - start);
  const week = openWeek(schedule.hours);
  /** @param {number} minutes */
  const openIn = (minutes) => week.subarray(0, minutes).reduce((sum, open) => sum + open, 0);
  /** @param {number} minute */
  function openBefore(minute) {
    // The epoch was a Thursday, three days into its week.
    const wall = toWall(minute * MINUTE, timezone) / MINUTE + 3 * DAY_MINUTES;
    return Math.floor(wall / WEEK_MINUTES) * openIn(WEEK_MINUTES) + openIn(wall % WEEK_MINUTES);
  }
  return openBefore(end) - openBefore(start);
}

/**
 * The share of a range's open minutes that will have passed at the end of the current minute.
 * @param {Account} account
 * @param {number} from
 * @param {number} to
 */
export function progress(account, from, to) {
  const minutes = openMinutes(account, from, to);
  const passed = openMinutes(account, from, Math.min(to, now() + 1));
  return { minutes, share: minutes ? passed / minutes : 0 };
}

/**
 * Where even spending would stand in a cap's period, and what the cap leaves now.
 * It is `tight` when pacing leaves under a tenth of a minute's money, so that debits of the usual size are refused.
 * @param {Account} account
 * @param {Cap} cap
 */
export function capPace(account, { period, amount, paced, spent = 0, resets_at = "" }) {
  const end = Date.parse(resets_at);
  const { minutes, share } = progress(account, periodStart(period, end, account.timezone), end);
  const allowed = paced ? Math.floor(amount * share) : amount;
  const left = Math.max(0, allowed - spent);
  return { share, left, tight: paced && share > 0 && left < amount / minutes / 10 };
}

/**
 * Compares spending with an even pace, as words and a tone.
 * @param {number} used The share of the money that is spent.
 * @param {number} share The share of the time that has passed.
 * @param {string} measure What to call even spending.
 */
export function againstEven(used, share, measure) {
  if (used > share + 0.05) return [`Ahead of ${measure}`, "warn"];
  return [used < share - 0.05 ? `Behind ${measure}` : `On ${measure}`, ""];
}
