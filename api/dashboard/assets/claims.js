// The lists of open holds and open suspense items.

import { accountPath, get } from "./api.js";
import { h } from "./dom.js";
import { money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, keyLink, note, table } from "./parts.js";
import { SECOND, stamp } from "./time.js";

/** @import {Column} from "./parts.js" */
/** @import {Account, OpenHold, OpenItem} from "./types.js" */

/**
 * @template {{amount: number, remaining: number}} T
 * @param {"holds" | "items"} kind
 * @param {Column<T>[]} columns Those before the amounts.
 * @param {(claim: T) => string} name
 * @param {Account} account
 * @param {AbortSignal} signal
 */
function claimList(kind, columns, name, { id, scale }, signal) {
  const list = pager(signal, {
    name: kind,
    every: 2 * SECOND,
    load: (after) => get(`${accountPath(id)}/${kind}`, { after, limit: 20 }),
    /** @param {T[]} claims */
    draw: (claims) => claims.length === 0 ? note(`No open ${kind}.`) : table([
      ...columns,
      ["Amount", "number muted", (claim) => money(claim.amount, scale)],
      ["Remaining", "number", (claim) => money(claim.remaining, scale)],
    ], claims, name),
  });
  return h("div", { id: kind }, list.element);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function holdsPanel(current, signal) {
  /** @type {Column<OpenHold>[]} */
  const columns = [
    ["Key", "key", (hold) => keyLink(current().id, hold.key)],
    ["Expires", "time", (hold) => stamp(hold.expires_at, current().timezone)],
  ];
  return claimList("holds", columns, (hold) => hold.key, current(), signal);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function itemsPanel(current, signal) {
  /** @type {Column<OpenItem>[]} */
  const columns = [
    ["Code", "key", (item) => item.code],
    ["Payer", "name", (item) => item.counterparty && accountLink(item.counterparty)],
    ["Opened", "time", (item) => stamp(item.at, current().timezone)],
  ];
  return claimList("items", columns, (item) => item.code, current(), signal);
}
