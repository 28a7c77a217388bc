// The pieces that both pages are made of.

import { h, svg } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {Account} from "./types.js" */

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
 * @param {string} id
 * @param {string} label
 * @param {string} value
 * @param {string} remark
 * @param {string} [tone]
 */
export function figure(id, label, value, remark, tone = "") {
  const size = value.length > 14 ? "long" : "";
  return h("div", { class: "figure" }, h("dt", {}, label), h("dd", { id, class: `value ${size} ${tone}` }, value), h("dd", { class: "muted" }, remark));
}

/** @param {string} text Says why there is nothing to show. */
export const note = (text) => h("p", { class: "note" }, text);

/** @param {Error} error */
export const failure = (error) => h("p", { class: "note bad" }, `Could not load this: ${error.message}. Trying again.`);

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "cold" | ""} [tone]
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @param {string} id */
export const accountLink = (id) => h("a", { href: `#/accounts/${encodeURIComponent(id)}` }, id);

/** @param {Account} account */
export function statusBadge({ status, balance, low_balance }) {
  if (status === "frozen") return badge("Frozen", "cold");
  if (status !== "active") return badge(words(status));
  return low_balance !== undefined && balance < low_balance ? badge("Low", "warn") : badge("Active", "good");
}

/** @param {string} name A name from the API, such as transfer_in. */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {[string, Child][]} pairs Those with no value are left out. */
export function facts(pairs) {
  return h("dl", { class: "facts" }, ...pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/**
 * @param {number} share How full the bar is, from 0 to 1.
 * @param {string} [tone]
 * @param {number} [mark] Where to draw a tick, from 0 to 1.
 */
export function meter(share, tone = "", mark) {
  /** @param {number} part */
  const percent = (part) => `${(100 * Math.min(1, Math.max(0, part))).toFixed(1)}%`;
  return svg("svg", { class: `meter ${tone}`, "aria-hidden": "true" },
    svg("rect", { class: "track", y: 3, width: "100%", height: 6, rx: 3 }),
    svg("rect", { class: "level", y: 3, width: percent(share), height: 6, rx: 3 }),
    mark !== undefined && svg("line", { x1: percent(mark), x2: percent(mark), y1: 0, y2: 12 }));
}

/**
 * @template T
 * @typedef {[title: string, classes: string, cell: (row: T) => Child]} Column
 */

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 */
export function table(columns, rows) {
  const head = h("tr", {}, ...columns.map(([title, classes]) => h("th", { scope: "col", class: classes }, title)));
  const body = rows.map((row) => h("tr", {}, ...columns.map(([, classes, cell]) => h("td", { class: classes }, cell(row)))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)));
}
