// Form fields, each of which shows what is wrong with it.

import { h, show } from "./dom.js";
import { parseAmount, typeable } from "./money.js";
import { fromWall, iso, stamp } from "./time.js";

/** @import {Attributes} from "./dom.js" */
/** @import {Terms} from "./types.js" */

/**
 * @template T
 * @typedef {{element: HTMLElement, read: () => T}} Field
 */

/** Is thrown by a field's read, once the field shows the message. */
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
    element: h("div", { class: "field" }, h("label", { for: input.id }, label), input, error, hint && h("small", { class: "muted" }, hint)),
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
export const textInput = (id, value = "", attributes = {}) => h("input", { id, value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/**
 * @param {string} id
 * @param {Record<string, string>} labels By value.
 * @param {string} [chosen]
 */
export const choice = (id, labels, chosen) => h("select", { id }, ...Object.entries(labels).map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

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
 * @param {number | undefined} units
 * @param {() => Terms} terms
 * @param {number} [least]
 */
export function amountField(id, label, units, terms, least) {
  const input = textInput(id, units === undefined ? "" : typeable(units, terms().scale), { inputmode: Number(least) < 0 ? "text" : "decimal" });
  return field(label, input, (text) => (text ? parseAmount(text, terms().scale, least) : undefined));
}

/**
 * @param {string} id
 * @param {string} label
 * @param {number | undefined} value
 * @param {number} most
 * @param {string} [hint]
 */
export function countField(id, label, value, most, hint) {
  return field(label, textInput(id, value, { inputmode: "numeric" }), (text) => {
    if (!/^\d*$/.test(text) || Number(text) > most) throw new Error(`Write a whole number from 0 to ${most}.`);
    return text ? Number(text) : undefined;
  }, hint);
}

/**
 * The wall time in a date field. A browser gives a half-typed date as an empty one, and only its validity tells.
 * @param {HTMLInputElement} input
 */
export function wallTime(input) {
  if (input.validity.badInput) throw new Error(`Finish this ${input.type === "date" ? "date" : "date and time"}, or clear it.`);
  if (input.validity.rangeUnderflow || input.validity.rangeOverflow) throw new Error("The year must be from 1970 to 2199.");
  return input.value ? input.valueAsNumber : undefined;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string | undefined} time
 * @param {() => Terms} terms
 */
export function timeField(id, label, time, terms) {
  const shown = time && stamp(time, terms().timezone).slice(0, 16).replace(" ", "T");
  const input = h("input", { id, type: "datetime-local", value: shown, min: "1970-01-02T00:00", max: "2199-12-31T23:59" });
  return field(label, input, () => {
    const wall = wallTime(input);
    // An untouched time keeps its seconds, which the field does not show.
    if (input.value === shown) return time;
    return wall === undefined ? undefined : iso(fromWall(wall, terms().timezone));
  }, "In the account's time zone.");
}

/** @param {...{element: HTMLElement}} fields Stand side by side where there is room. */
export const fieldRow = (...fields) => h("div", { class: "fields" }, ...fields.map((each) => each.element));
