// Amounts go between minor units and text by their digits. Dividing by a power
// of ten would round the large ones.

/** @import {Account, Unit} from "../types.js" */

/**
 * Writes minor units for a machine: -1234.50.
 * @param {number | bigint} units
 * @param {number} scale
 */
export function decimal(units, scale) {
  const digits = BigInt(units)
    .toString()
    .replace("-", "")
    .padStart(scale + 1, "0");
  const point = digits.length - scale;
  const sign = units < 0 ? "-" : "";
  const fraction = scale ? `.${digits.slice(point)}` : "";
  return sign + digits.slice(0, point) + fraction;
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

/** @param {Unit} unit XXX is the code for no currency. */
export const currency = (unit) => (unit.currency === "XXX" ? "" : unit.currency);

/**
 * Writes an amount with its currency: 1,234.50 EUR.
 * @param {number | bigint} units
 * @param {Unit} unit
 */
export const moneyWithCurrency = (units, unit) => `${money(units, unit.scale)} ${currency(unit)}`.trim();

/** The currencies of ISO 4217 that do not have two decimal places. Intl differs from that standard for some. */
const UNUSUAL_SCALES = [
  { scale: 0, codes: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF" },
  { scale: 3, codes: "BHD IQD JOD KWD LYD OMR TND" },
  { scale: 4, codes: "CLF UYW" },
];

/**
 * The scale that the service gives a new account. A form needs it beforehand, to read the opening balance.
 * @param {string} code
 */
export const defaultScale = (code) => UNUSUAL_SCALES.find(({ codes }) => codes.split(" ").includes(code))?.scale ?? 2;

/** One separator before three digits is a decimal point to some people, and marks thousands to others. */
const AMBIGUOUS = /^([1-9]\d{0,2})[.,](\d{3})$/;

/**
 * Writes an amount so that parseAmount reads it back.
 * @param {number} units
 * @param {number} scale
 */
export function editableAmount(units, scale) {
  const text = decimal(units, scale);
  return AMBIGUOUS.test(text.replace("-", "")) ? `${text}0` : text;
}

/**
 * Reads an amount as a person types it, or throws an error that says why not.
 * @param {string} text
 * @param {number} scale
 * @param {number} [least] The smallest that is allowed, in minor units.
 */
export function parseAmount(text, scale, least = 1) {
  const negative = least < 0 && text.trim().startsWith("-");
  const typed = text.trim().slice(negative ? 1 : 0);
  refuseAmbiguous(typed, scale);
  if (/^\d+,\d{1,2}$/.test(typed)) throw new Error(`Use a point for decimals: ${typed.replace(",", ".")}.`);
  const hasThousandsCommas = /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(typed);
  const plain = hasThousandsCommas ? typed.replaceAll(",", "") : typed;
  const parts = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(plain);
  if (!parts) throw new Error(`Write ${least < 0 ? "an" : "a positive"} amount in digits, with at most one point.`);
  const fraction = (parts[2] ?? "").replace(/0+$/, "");
  if (fraction.length > scale) {
    throw new Error(`This account has ${scale} decimal places, and amounts are never rounded.`);
  }
  const units = BigInt(parts[1] + fraction.padEnd(scale, "0"));
  if (units > Number.MAX_SAFE_INTEGER) {
    throw new Error(`The largest amount is ${money(Number.MAX_SAFE_INTEGER, scale)}.`);
  }
  if (units < least) throw new Error("The amount must be above zero.");
  return Number(negative ? -units : units);
}

/**
 * Throws an error that offers both readings of an amount such as 1.000.
 * @param {string} typed
 * @param {number} scale
 */
function refuseAmbiguous(typed, scale) {
  const [, whole, threeDigits] = AMBIGUOUS.exec(typed) ?? [];
  if (!whole) return;
  const decimals = threeDigits.replace(/0+$/, "");
  let asDecimal = `${whole}.${decimals}`;
  if (decimals.length > scale) asDecimal = `use at most ${scale} decimal places`;
  else if (decimals.length === 0) asDecimal = whole;
  else if (decimals.length === 3) asDecimal += "0";
  throw new Error(`${typed} can be read in two ways. Write ${whole}${threeDigits} or ${asDecimal}.`);
}
