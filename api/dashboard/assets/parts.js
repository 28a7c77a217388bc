// The pieces that both pages are made of.

import { accountAddress, addressParameter, updateAddress } from "./address.js";
import { codeOf, isRefusal, reasonOf } from "./api.js";
import { button, h, svg } from "./dom.js";
import { formatClock, localZone } from "./time.js";

/** @import {Child} from "./dom.js" */

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} tools
 * @param {...Child} body
 */
export function card(id, title, tools, ...body) {
  const heading = h("header", {}, h("h2", { id: `${id}-title` }, title), ...tools);
  return h("section", { id, class: "card", "aria-labelledby": `${id}-title` }, heading, ...body);
}

/**
 * A large number under its label.
 * @param {string} id
 * @param {string} label
 * @param {{value: string, remark: string, tone?: string}} content
 */
export function figure(id, label, { value, remark, tone = "" }) {
  const size = value.length > 14 ? "long" : "";
  return h(
    "div",
    { class: "figure" },
    h("dt", {}, label),
    h("dd", { id, class: `value ${size} ${tone}` }, value),
    h("dd", { class: "muted" }, remark),
  );
}

/** @param {string} text Says why there is nothing to show. */
export const note = (text) => h("p", { class: "note" }, text);

/** @param {unknown} error That of a read. */
export function failure(error) {
  if (codeOf(error) === "forbidden") return h("p", { class: "note bad" }, "This key is not allowed to see this.");
  const outlook = isRefusal(error) ? "" : " Trying again.";
  return h("p", { class: "note bad" }, `Could not load this: ${reasonOf(error)}.${outlook}`);
}

/**
 * Returns a function that marks an element's figures with the time that they are from, or with no time clears the mark.
 * @param {HTMLElement} element
 * @param {string} subject
 */
export function markAge(element, subject = "This is") {
  /** @param {number} [since] */
  return (since) => {
    if (since) element.dataset.age = `${subject} from ${formatClock(since, localZone)}.`;
    else delete element.dataset.age;
  };
}

/**
 * @param {string} text
 * @param {string} [tone] good, warn, bad or cold.
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @param {string} id A shard's, such as clearing#3, leads to its account. */
export const accountLink = (id) => h("a", { href: accountAddress(withoutShard(id)) }, id);

/** @param {string} id */
const withoutShard = (id) => id.split("#")[0];

/**
 * A key that leads to its look-up. Those that the service makes have none.
 * @param {string} id
 * @param {string} key
 */
export const keyLink = (id, key) =>
  key.startsWith("§") ? key : h("a", { href: accountAddress(withoutShard(id), { tab: "look-up", key }) }, key);

/**
 * @param {string} name
 * @param {...Child} value
 */
export const tag = (name, ...value) =>
  h("span", { class: "tag" }, h("bdi", { class: "muted" }, name), " ", h("bdi", {}, ...value));

/** @param {Record<string, string>} [metadata] */
export const metadataTags = (metadata = {}) => Object.entries(metadata).map(([name, value]) => tag(name, value));

/**
 * Buttons of which one is pressed. The choice is kept in the address.
 * @param {string} name The name of the parameter in the address.
 * @param {Record<string, string>} labels By value, with the default first.
 * @param {(value: string) => void} chosen It is also called at once, with the first choice.
 */
export function segments(name, labels, chosen) {
  const values = Object.keys(labels);
  /** @param {string} value */
  function choose(value) {
    for (const each of buttons) each.ariaPressed = String(each.value === value);
    updateAddress({ [name]: value === values[0] ? "" : value });
    chosen(value);
  }
  const buttons = values.map((value) => button(labels[value], () => choose(value), { value }));
  choose(values.includes(addressParameter(name)) ? addressParameter(name) : values[0]);
  return h("div", { id: name, class: "segments", role: "group", "aria-label": labelOf(name) }, ...buttons);
}

/** @param {string} name A name from the API, such as transfer_in. */
export const labelOf = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * A list of names and values.
 * @param {[string, Child][]} pairs Those with no value are left out.
 */
export function facts(pairs) {
  return h(
    "dl",
    { class: "facts" },
    ...pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

/**
 * @param {number} share How full the bar is, from 0 to 1.
 * @param {string} [tone]
 * @param {number} [mark] Where to draw a tick, from 0 to 1.
 */
export function meter(share, tone = "", mark) {
  /** @param {number} part */
  const percent = (part) => `${(100 * Math.min(1, Math.max(0, part))).toFixed(1)}%`;
  return svg(
    "svg",
    { class: `meter ${tone}`, "aria-hidden": "true" },
    svg("rect", { class: "track", y: 3, width: "100%", height: 6, rx: 3 }),
    svg("rect", { class: "level", y: 3, width: percent(share), height: 6, rx: 3 }),
    mark !== undefined && svg("line", { x1: percent(mark), x2: percent(mark), y1: 0, y2: 12 }),
  );
}

/**
 * @template T
 * @typedef {[title: string, classes: string, cell: (row: T) => Child]} Column
 */

/**
 * On a narrow screen each row becomes a block, whose cells show their titles.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {(row: T) => string | number} key Keeps the focus with a row when the rows move.
 * @param {string[]} [totals] A last row, with a text for each column.
 */
export function table(columns, rows, key, totals) {
  const head = h("tr", {}, ...columns.map(([title, classes]) => h("th", { scope: "col", class: classes }, title)));
  /** @type {(column: Column<T>, content: Child) => Node} */
  const cell = ([title, classes], content) => h("td", { class: classes, "data-title": title }, content);
  const body = rows.map((row) =>
    h("tr", { "data-key": key(row) }, ...columns.map((column) => cell(column, column[2](row)))),
  );
  const foot = totals && h("tfoot", {}, h("tr", {}, ...columns.map((column, i) => cell(column, totals[i]))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, ...body), foot));
}
