// The lists of open holds and open suspense items.

import { get } from "./api.js";
import { h } from "./dom.js";
import { money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, keyLink, note, table } from "./parts.js";
import { formatTime, SECOND } from "./time.js";

/** @import {Column} from "./parts.js" */
/** @import {Account, OpenHold, OpenItem, Page} from "../types.js" */

const PAGE_SIZE = 20;

/**
 * @template {OpenHold | OpenItem} T
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {"holds" | "items"} list.kind
 * @param {(after: string) => Promise<Page<T>>} list.load
 * @param {Column<T>[]} list.columns Those before the amounts.
 * @param {(row: T) => string} list.key
 * @param {number} list.scale
 */
function openList(signal, { kind, load, columns, key, scale }) {
  /** @type {Column<T>[]} */
  const allColumns = [
    ...columns,
    ["Amount", "number muted", (row) => money(row.amount, scale)],
    ["Remaining", "number", (row) => money(row.remaining, scale)],
  ];
  const list = pager(signal, {
    name: kind,
    every: 2 * SECOND,
    load,
    draw: (rows) => (rows.length ? table(allColumns, rows, key) : note(`No open ${kind}.`)),
  });
  return h("div", { id: kind }, list.element);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function holdsPanel(current, signal) {
  const { id, scale } = current();
  /** @type {Column<OpenHold>[]} */
  const columns = [
    ["Key", "key", (hold) => keyLink(hold.account, hold.key)],
    ["Budget", "name", (hold) => hold.account !== id && accountLink(hold.account)],
    ["Expires", "time", (hold) => formatTime(hold.expires_at, current().timezone)],
  ];
  return openList(signal, {
    kind: "holds",
    load: (after) => get("/v1/accounts/{id}/holds", { id, budgets: true, after, limit: PAGE_SIZE }),
    columns,
    key: (hold) => `${hold.account} ${hold.key}`,
    scale,
  });
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function itemsPanel(current, signal) {
  const { id, scale } = current();
  /** @type {Column<OpenItem>[]} */
  const columns = [
    ["Code", "key", (item) => item.code],
    ["Payer", "name", (item) => item.counterparty && accountLink(item.counterparty)],
    ["Opened", "time", (item) => formatTime(item.at, current().timezone)],
  ];
  return openList(signal, {
    kind: "items",
    load: (after) => get("/v1/accounts/{id}/items", { id, after, limit: PAGE_SIZE }),
    columns,
    key: (item) => item.code,
    scale,
  });
}
