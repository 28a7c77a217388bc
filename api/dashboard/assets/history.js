import { accountPath, get } from "./api.js";
import { SECOND, iso } from "./time.js";

/** @import {Query} from "./api.js" */
/** @import {Account, Entry, Page, Summary, Usage} from "./types.js" */

/**
 * When the account's history starts and with what balance, and whether earlier entries have been retired.
 * @param {Account} account
 */
export async function historyStart(account) {
  /** @type {Page<Entry>} */
  const page = await get(`${accountPath(account.id)}/entries`, { limit: 1 });
  const [first] = page.data;
  return { at: first ? Date.parse(first.at) : 0, balance: first?.balance, retired: first?.version !== 1 };
}

/**
 * The account's totals for each period.
 * @param {Account} account
 * @param {string} period
 * @param {number} from
 * @param {number} to
 * @returns {Promise<Summary[]>}
 */
export async function summaries(account, period, from, to) {
  return (await get(`${accountPath(account.id)}/summary`, { period, from: iso(from), to: iso(to), limit: 1000 })).data;
}

/**
 * What the account and the budgets under it did. The server gives a report 30 seconds, or until its caller hangs up.
 * @param {Account} account
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<Usage[]>}
 */
export async function usage(account, query, signal) {
  return (await get("v1/usage", { account: account.id, ...query }, AbortSignal.any([signal, AbortSignal.timeout(35 * SECOND)]))).data;
}

/** @param {Usage[]} rows */
export const netSpend = (rows) => rows.reduce((sum, row) => sum + BigInt(row.spent) - BigInt(row.refunded), 0n);
