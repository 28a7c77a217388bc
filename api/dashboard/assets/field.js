// Form fields, each of which shows what is wrong with it.

import { h, show } from "./dom.js";
import { editableAmount, parseAmount } from "./money.js";
import { formatMinute, fromWall, iso } from "./time.js";

/** @import {Attributes} from "./dom.js" */
/** @import {Locale} from "../types.js" */

/**
 * @template T
 * @typedef {{element: HTMLElement, read: () => T}} Field
 */

/** It is thrown by a field's read, once the field shows the message. */
export class FieldError extends Error {
  /**
   * @param {string} message
   * @param {HTMLElement} input
   */
  constructor(message, input) {
    super(message);
    this.input = input;
  }
}

/**
 * @template T
 * @template {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} I
 * @param {string} label
 * @param {I} input It needs an id.
 * @param {(text: string, input: I) => T} parse Throws an error that says what is wrong.
 * @param {string} [hint]
 * @returns {Field<T> & {input: I}}
 */
export function field(label, input, parse, hint) {
  const error = h("small", { id: `${input.id}-error`, class: "bad", role: "alert" });
  /** @param {string} message */
  function mark(message) {
    show(error, message);
    input.ariaInvalid = message ? "true" : null;
  }
  input.setAttribute("aria-describedby", error.id);
  input.addEventListener("input", () => mark(""));
  return {
    input,
    element: h(
      "div",
      { class: "field" },
      h("label", { for: input.id }, label),
      input,
      error,
      hint && h("small", { class: "muted" }, hint),
    ),
    read() {
      try {
        const value = parse(input.value.trim(), input);
        mark("");
        return value;
      } catch (reason) {
        const { message } = /** @type {Error} */ (reason);
        mark(message);
        throw new FieldError(message, input);
      }
    },
  };
}

/**
 * @param {string} id
 * @param {string | number} value
 * @param {Attributes} attributes
 */
export const textInput = (id, value = "", attributes = {}) =>
  h("input", { id, value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/**
 * @param {string} id
 * @param {Record<string, string>} labels By value.
 * @param {string} [chosen]
 */
export const choice = (id, labels, chosen) =>
  h(
    "select",
    { id },
    ...Object.entries(labels).map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * @param {string} id
 * @param {string} label
 * @param {boolean} [checked]
 * @returns {Field<boolean>}
 */
export function checkField(id, label, checked) {
  const input = h("input", { id, type: "checkbox", checked });
  return { element: h("label", { class: "check" }, input, label), read: () => input.checked };
}

/**
 * The fields below read as undefined while they are empty.
 * @param {string} id
 * @param {string} label
 * @param {{value?: number, locale: () => Locale, least?: number}} options Amounts are in minor units.
 */
export function amountField(id, label, { value, locale, least = 1 }) {
  const shown = value === undefined ? "" : editableAmount(value, locale().scale);
  // A phone's keypad for decimals has no minus sign.
  const input = textInput(id, shown, { inputmode: least < 0 ? "text" : "decimal" });
  return field(label, input, (text) => (text ? parseAmount(text, locale().scale, least) : undefined));
}

/**
 * @param {string} id
 * @param {string} label
 * @param {{value?: number, most: number, hint?: string}} options
 */
export function countField(id, label, { value, most, hint }) {
  /** @param {string} text */
  function parse(text) {
    if (!/^\d*$/.test(text) || Number(text) > most) throw new Error(`Write a whole number from 0 to ${most}.`);
    return text ? Number(text) : undefined;
  }
  return field(label, textInput(id, value, { inputmode: "numeric" }), parse, hint);
}

/**
 * The wall time in a date field. A browser gives a half-typed date as an empty one, and only its validity tells.
 * @param {HTMLInputElement} input
 */
export function wallTime(input) {
  if (input.validity.badInput) {
    throw new Error(`Finish this ${input.type === "date" ? "date" : "date and time"}, or clear it.`);
  }
  if (input.validity.rangeUnderflow || input.validity.rangeOverflow) {
    throw new Error("The year must be from 1970 to 2199.");
  }
  return input.value ? input.valueAsNumber : undefined;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {{value?: string, locale: () => Locale}} options
 */
export function timeField(id, label, { value, locale }) {
  const zone = value && locale().timezone;
  const shown = value && zone && formatMinute(value, zone).replace(" ", "T");
  const input = h("input", {
    id,
    type: "datetime-local",
    value: shown,
    min: "1970-01-02T00:00",
    max: "2199-12-31T23:59",
  });
  function parse() {
    const wall = wallTime(input);
    // An untouched time keeps its seconds, which the field does not show. In another zone it is another time.
    if (input.value === shown && locale().timezone === zone) return value;
    return wall === undefined ? undefined : iso(fromWall(wall, locale().timezone));
  }
  return field(label, input, parse, "In the account's time zone.");
}

/** @param {...{element: HTMLElement}} fields Stand side by side where there is room. */
export const fieldRow = (...fields) => h("div", { class: "fields" }, ...fields.map((each) => each.element));
