// The operations whose outcome is not known. The browser stores each from before it is sent, for all of its tabs and
// past a restart. An account has at most one, and only the API key that sent it sees it.

import { caller } from "./caller.js";
import { moneyWithCurrency } from "./money.js";

/** @import {Locale, Operation} from "../types.js" */

/**
 * @typedef {object} Payment An operation, with what is needed to put it into words.
 * @property {"top-up" | "grant" | "refund"} kind
 * @property {Extract<Operation, {type: "credit" | "refund"}> & {amount: number}} operation
 * @property {Locale} locale
 */

/** One origin may serve several ledgers, each under a path of its own. */
const prefix = () => `hotledger.unconfirmed ${location.pathname} ${caller.name()} `;

/** The browser sends this event to the other tabs, and this file to its own. */
const changed = () => dispatchEvent(new Event("storage"));

export const unconfirmed = {
  /** @type {(account: string) => Payment | null} */
  get: (account) => JSON.parse(localStorage.getItem(prefix() + account) ?? "null"),

  /** @returns {Payment[]} */
  all() {
    const stored = Object.entries(localStorage).filter(([name]) => name.startsWith(prefix()));
    return stored.sort().map(([, text]) => JSON.parse(text));
  },

  /** @param {Payment} payment */
  set(payment) {
    localStorage.setItem(prefix() + payment.operation.account, JSON.stringify(payment));
    changed();
  },

  /** @param {Payment} payment */
  forget({ operation: { account, key } }) {
    // Another tab may have settled this one and sent a new one.
    if (unconfirmed.get(account)?.operation.key === key) localStorage.removeItem(prefix() + account);
    changed();
  },
};

/** @param {Payment} payment */
export const sumOf = ({ operation, locale }) => moneyWithCurrency(operation.amount, locale);

/** @param {Payment} payment Is named as in: top-up of 50.00 EUR. */
export const nameOf = (payment) => `${payment.kind} of ${sumOf(payment)}`;
