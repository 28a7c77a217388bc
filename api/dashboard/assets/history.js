import { get, service, withoutEmpty } from "./api.js";
import { iso, SECOND } from "./time.js";

/** @import {Account, RouteParameters, Summary, Usage} from "../types.js" */
/** @typedef {RouteParameters<"/v1/accounts/{id}/summary">["period"]} Period */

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
 * @param {RouteParameters<"/v1/usage">} query
 * @param {AbortSignal} signal
 * @returns {Promise<Usage[]>}
 */
export function usage(account, query, signal) {
  const patient = service({ attempts: 1, timeout: 35 * SECOND });
  return patient.getUsage(withoutEmpty({ account: account.id, ...query }), { signal });
}

/** @param {Usage[]} rows */
export const netSpend = (rows) => rows.reduce((sum, row) => sum + BigInt(row.spent) - BigInt(row.refunded), 0n);
