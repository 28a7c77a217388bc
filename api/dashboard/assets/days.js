// The From and To fields over an account's history.

import { addressParameter, updateAddress } from "./address.js";
import { h } from "./dom.js";
import { FieldError, field, wallTime } from "./field.js";
import { DAY, fromWall, iso } from "./time.js";

/** @import {Account} from "../types.js" */

/**
 * The dates as typed, and the times that they span. An open end is empty.
 * @typedef {{first: string, last: string, from: string, to: string}} Days
 */

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 * @param {() => void} changed
 */
export function dayFields(current, signal, changed) {
  /** @type {(id: string, name: string) => HTMLInputElement} */
  const dateInput = (id, name) =>
    h("input", { id, type: "date", value: addressParameter(name), min: "1970-01-02", max: "2199-12-31" });
  const first = field("From", dateInput("first-day", "from"), (_, input) => wallTime(input));
  const last = field("To", dateInput("last-day", "to"), (text, input) => {
    const wall = wallTime(input);
    if (text && text < first.input.value) throw new Error("This is before the first day.");
    return wall;
  });
  /** @type {(wall: number | undefined, days: number) => string} */
  const midnightAfter = (wall, days) =>
    wall === undefined ? "" : iso(fromWall(wall + days * DAY, current().timezone));

  /** @type {Days} The last dates that made sense. */
  let days = { first: "", last: "", from: "", to: "" };

  /** @returns {FieldError | undefined} What is wrong with the fields, which then show it. */
  function check() {
    try {
      days = {
        from: midnightAfter(first.read(), 0),
        to: midnightAfter(last.read(), 1),
        first: first.input.value,
        last: last.input.value,
      };
      updateAddress({ from: days.first, to: days.last });
    } catch (error) {
      if (error instanceof FieldError) return error;
      throw error;
    }
  }

  function update() {
    const before = JSON.stringify(days);
    check();
    if (JSON.stringify(days) !== before) changed();
  }
  for (const { input } of [first, last]) {
    // While a year is being typed it is out of range, which is no mistake yet.
    input.addEventListener("change", () => {
      if (input.validity.valid) update();
    });
    // A field also loses the focus as its page goes, and must then leave the next page's address alone.
    input.addEventListener("blur", update, { signal });
  }
  check();
  return { elements: [first.element, last.element], days: () => days, check };
}
