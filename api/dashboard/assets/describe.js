// Each setting in words, for an account's details, its entries and the review of a change.

import { count, money } from "./money.js";
import { labelOf } from "./parts.js";
import { formatMinute, HOUR, MINUTE, SECOND } from "./time.js";

/** @import {Account, Cap, HoursSetting, Locale, SettingName} from "../types.js" */

/** @type {Record<Cap["period"], string>} */
export const CAP_NAMES = { hour: "Hourly", day: "Daily", week: "Weekly", month: "Monthly" };

/** @param {HoursSetting} hours Are written as the settings form reads them: mon,tue 09:00-17:00. */
export const hoursText = ({ days = [], from = "00:00", to = "24:00" }) => `${days.join()} ${from}-${to}`.trim();

/** @param {Record<string, string[]>} [restriction] A grant's, which is written as: model large or vision. */
export const appliesToText = (restriction = {}) =>
  Object.entries(restriction)
    .map(([name, values]) => `${name} ${values.join(" or ")}`)
    .join();

/** @param {(string | false | 0 | undefined)[]} parts */
const listed = (...parts) => parts.filter(Boolean).join(", ");

/** @type {Record<string, number>} */
const UNITS = { h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

/**
 * Writes a duration in one way however it was typed, so 90m and 1h30m0s are both 1h30m. A word stays as it is.
 * @param {string} text
 */
function periodText(text) {
  const parts = [...text.matchAll(/([\d.]+)(ms|h|m|s)/g)];
  let left = parts.reduce((sum, [, number, unit]) => sum + Number(number) * UNITS[unit], 0);
  let written = "";
  for (const [unit, length] of Object.entries(UNITS)) {
    if (left >= length) written += Math.floor(left / length) + unit;
    left %= length;
  }
  return written || text;
}

/** @type {{[Name in SettingName]?: (value: NonNullable<Account[Name]>, locale: Locale) => string}} */
const WRITERS = {
  overdraft: (amount, { scale }) => (amount ? money(amount, scale) : ""),
  low_available: ({ amount, cooldown }, { scale }) =>
    listed(`below ${money(amount, scale)}`, cooldown && `told every ${periodText(cooldown)}`),
  rate_limit: (limit) => (limit ? `${count(limit)} per second` : ""),
  posting: ({ to, every, mode }) => listed(`to ${to} every ${periodText(every)}`, mode === "each" && "entry by entry"),
  metadata: (pairs) =>
    listed(
      ...Object.entries(pairs)
        .map(([name, value]) => `${name}: ${value}`)
        .sort(),
    ),
  caps: (caps, { scale }) =>
    listed(...caps.map((cap) => `${money(cap.amount, scale)} per ${cap.period}${cap.paced ? " (paced)" : ""}`)),
  allowance: ({ amount, every, priority, rollover_max: rollover }, { scale }) =>
    listed(
      `${money(amount, scale)} every ${periodText(every)}`,
      rollover && `up to ${money(rollover, scale)} rolls over`,
      priority !== undefined && priority !== 50 && `priority ${priority}`,
    ),
  schedule: ({ starts_at: start, ends_at: end, hours = [], paced }, { timezone }) =>
    listed(
      start && `from ${formatMinute(start, timezone)} ${timezone}`,
      end && `until ${formatMinute(end, timezone)} ${timezone}`,
      ...hours.map(hoursText),
      paced && "paced",
    ),
};

/** @param {string} name That of a setting in the API. */
export const settingName = (name) => (name === "timezone" ? "Time zone" : labelOf(name));

/**
 * @param {string} name An old entry may name a setting that no longer exists, which is then shown as JSON.
 * @param {unknown} value
 * @param {Locale} locale
 * @returns {string} Empty for a setting that is not made.
 */
export function settingText(name, value, locale) {
  if (value === null || value === undefined) return "";
  const write = WRITERS[/** @type {SettingName} */ (name)];
  if (write) return write(/** @type {never} */ (value), locale);
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * @param {string} name
 * @param {{from: unknown, to: unknown}} change
 * @param {Locale} locale
 * @param {Locale} localeBefore It differs if the time zone changes too.
 */
export function changeText(name, { from, to }, locale, localeBefore = locale) {
  return `${settingText(name, from, localeBefore) || "none"} → ${settingText(name, to, locale) || "none"}`;
}
