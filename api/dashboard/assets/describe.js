// Each setting in words, for an account's details, its entries and the review of a change.

import { count, money } from "./money.js";
import { words } from "./parts.js";
import { stamp } from "./time.js";

/** @import {Allowance, Cap, Hours, Schedule, Terms} from "./types.js" */

/** @type {Record<string, string>} */
export const CAP_NAMES = { hour: "Hourly", day: "Daily", week: "Weekly", month: "Monthly" };

/** @param {Hours} hours Are written as the settings form reads them: mon,tue 09:00-17:00. */
export const hoursText = ({ days = [], from = "00:00", to = "24:00" }) => `${days.join()} ${from}-${to}`.trim();

/** @param {(string | false | 0 | undefined)[]} parts */
const listed = (...parts) => parts.filter(Boolean).join(", ");

/** @type {Record<string, (value: any, terms: Terms) => string>} */
const WRITERS = {
  overdraft: (amount, { scale }) => (amount ? money(amount, scale) : ""),
  low_balance: (amount, { scale }) => `below ${money(amount, scale)}`,
  low_available: ({ amount, cooldown }, { scale }) => listed(`below ${money(amount, scale)}`, cooldown && `told every ${cooldown}`),
  rate_limit: (limit) => (limit ? `${count(limit)} per second` : ""),
  posting: ({ to, every, mode }) => listed(`to ${to} every ${every}`, mode === "each" && "entry by entry"),
  metadata: (pairs) => Object.entries(pairs).map(([name, value]) => `${name}: ${value}`).join(", "),
  caps: (/** @type {Cap[]} */ caps, { scale }) => caps.map(({ period, amount, paced }) => `${money(amount, scale)} per ${period}${paced ? " (paced)" : ""}`).join(", "),
  allowance: (/** @type {Allowance} */ { amount, every, priority, rollover_max: most }, { scale }) =>
    listed(`${money(amount, scale)} every ${every}`, most && `up to ${money(most, scale)} rolls over`, priority !== undefined && priority !== 50 && `priority ${priority}`),
  schedule: (/** @type {Schedule} */ { starts_at: start, ends_at: end, hours = [], paced }, { timezone }) =>
    listed(start && `from ${stamp(start, timezone).slice(0, 16)}`, end && `until ${stamp(end, timezone).slice(0, 16)}`, ...hours.map(hoursText), paced && "paced"),
};

/** @param {string} name That of a setting in the API. */
export const settingName = (name) => (name === "timezone" ? "Time zone" : words(name));

/**
 * @param {string} name
 * @param {any} value
 * @param {Terms} terms
 * @returns {string} Empty for a setting that is not made.
 */
export function settingText(name, value, terms) {
  if (value === null || value === undefined) return "";
  return WRITERS[name]?.(value, terms) ?? (typeof value === "string" ? value : JSON.stringify(value));
}

/**
 * @param {string} name
 * @param {{from: any, to: any}} change
 * @param {Terms} terms
 */
export const changeText = (name, { from, to }, terms) => `${settingText(name, from, terms) || "none"} → ${settingText(name, to, terms) || "none"}`;
