// Amounts go between minor units and text by their digits. Dividing by a power
// of ten would round the large ones.

/** @import {Account} from "./types.js" */

/**
 * Writes minor units for a machine: -1234.50.
 * @param {number | bigint} units
 * @param {number} scale
 */
export function decimal(units, scale) {
  const digits = BigInt(units).toString().replace("-", "").padStart(scale + 1, "0");
  const point = digits.length - scale;
  return (units < 0 ? "-" : "") + digits.slice(0, point) + (scale ? "." : "") + digits.slice(point);
}

/**
 * Writes minor units for a reader: -1,234.50.
 * @param {number | bigint} units
 * @param {number} scale
 */
export function money(units, scale) {
  return decimal(units, scale).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** @param {number} value */
export const count = (value) => money(Math.round(value), 0);

/**
 * The API's own `available` can pass 2^53, where parsing JSON rounds it.
 * @param {Account} account
 */
export const available = (account) => BigInt(account.balance) - BigInt(account.held);

/** @param {Account} account XXX is the code for no currency. */
export const currency = (account) => (account.currency === "XXX" ? "" : account.currency);

/**
 * Reads an amount as a person types it, or throws an error that says why not.
 * @param {string} text
 * @param {number} scale
 */
export function parseAmount(text, scale) {
  const typed = text.trim();
  const plain = /^\d{1,3}(,\d{3})+\.\d+$/.test(typed) ? typed.replaceAll(",", "") : typed;
  const example = decimal(1250n * 10n ** BigInt(scale), scale);
  if (plain.includes(",")) throw new Error(`A comma could mean thousands or decimals. Write it like ${example}.`);
  const parts = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(plain);
  if (!parts) throw new Error(`Write a positive amount, like ${example}.`);
  const fraction = (parts[2] ?? "").replace(/0+$/, "");
  if (fraction.length > scale) throw new Error(`This account has ${scale} decimal places, and amounts are never rounded.`);
  const units = BigInt(parts[1] + fraction.padEnd(scale, "0"));
  if (units === 0n) throw new Error("The amount must be above zero.");
  if (units > Number.MAX_SAFE_INTEGER) throw new Error(`The largest amount is ${money(Number.MAX_SAFE_INTEGER, scale)}.`);
  return Number(units);
}
