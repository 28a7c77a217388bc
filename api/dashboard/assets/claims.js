// The lists of open holds and open suspense items.

import { accountPath, get } from "./api.js";
import { money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, note, table } from "./parts.js";
import { SECOND, stamp } from "./time.js";

/** @import {Column} from "./parts.js" */
/** @import {Account, OpenHold, OpenItem} from "./types.js" */

/**
 * @template {{amount: number, remaining: number}} T
 * @param {"holds" | "items"} kind
 * @param {Column<T>[]} columns Those before the amounts.
 * @param {Account} account
 * @param {AbortSignal} signal
 */
function claimsCard(kind, columns, { id, scale }, signal) {
  const list = pager(signal, {
    every: 2 * SECOND,
    load: (after) => get(`${accountPath(id)}/${kind}`, { after, limit: 5 }),
    /** @param {T[]} claims */
    draw: (claims) => claims.length === 0 ? note(`No open ${kind}.`) : table([
      ...columns,
      ["Amount", "number muted wide", (claim) => money(claim.amount, scale)],
      ["Remaining", "number", (claim) => money(claim.remaining, scale)],
    ], claims),
  });
  return card(kind, `Open ${kind}`, [], list.element);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function holdsCard(current, signal) {
  /** @type {Column<OpenHold>[]} */
  const columns = [
    ["Key", "key", (hold) => hold.key],
    ["Expires", "time", (hold) => stamp(hold.expires_at, current().timezone)],
  ];
  return claimsCard("holds", columns, current(), signal);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function itemsCard(current, signal) {
  /** @type {Column<OpenItem>[]} */
  const columns = [
    ["Code", "key", (item) => item.code],
    ["Payer", "name", (item) => item.counterparty && accountLink(item.counterparty)],
    ["Opened", "time wide", (item) => stamp(item.at, current().timezone)],
  ];
  return claimsCard("items", columns, current(), signal);
}
