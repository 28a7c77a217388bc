import { get } from "./api.js";
import { iso, SECOND } from "./time.js";

/** @import {Account, Parameters, Summary, Usage} from "../types.js" */
/** @typedef {Parameters<"get", "/v1/accounts/{id}/summary">["period"]} Period */

/**
 * When the account's history starts and with what balance, and whether earlier entries have been retired.
 * @param {Account} account
 */
export async function historyStart(account) {
  const page = await get("/v1/accounts/{id}/entries", { id: account.id, limit: 1 });
  const [first] = page.data;
  return { at: first ? Date.parse(first.at) : 0, balance: first?.balance, retired: first?.version !== 1 };
}

/**
 * The account's totals for each period.
 * @param {Account} account
 * @param {{period: Period, from: number, to: number}} range
 * @returns {Promise<Summary[]>}
 */
export async function summaries(account, { period, from, to }) {
  const page = await get("/v1/accounts/{id}/summary", {
    id: account.id,
    period,
    from: iso(from),
    to: iso(to),
    limit: 1000,
  });
  return page.data;
}

/**
 * What the account and the budgets under it did. The server gives a report 30 seconds, or until its caller hangs up.
 * @param {Account} account
 * @param {Parameters<"get", "/v1/usage">} query
 * @param {AbortSignal} signal
 * @returns {Promise<Usage[]>}
 */
export async function usage(account, query, signal) {
  const limited = AbortSignal.any([signal, AbortSignal.timeout(35 * SECOND)]);
  const page = await get("/v1/usage", { account: account.id, ...query }, limited);
  return page.data;
}

/** @param {Usage[]} rows */
export const netSpend = (rows) => rows.reduce((sum, row) => sum + BigInt(row.spent) - BigInt(row.refunded), 0n);
