import { accountPath, get } from "./api.js";
import { iso } from "./time.js";

/** @import {Account, Entry, Page, Summary} from "./types.js" */

/** @param {Account} account Has one history, or one for each shard. */
const shards = (account) => (account.shards ? [...Array(account.shards).keys()] : [undefined]);

/**
 * When the account's history starts, and whether earlier entries have been retired.
 * @param {Account} account
 */
export async function historyStart(account) {
  /** @type {Page<Entry>} */
  const page = await get(`${accountPath(account.id)}/entries`, { limit: 1, shard: shards(account)[0] });
  const [first] = page.data;
  return { at: first ? Date.parse(first.at) : 0, retired: first?.version !== 1 };
}

/**
 * The account's totals for each period, added up over its shards.
 * @param {Account} account
 * @param {string} period
 * @param {number} from
 * @param {number} to
 */
export async function summaries(account, period, from, to) {
  /** @type {Map<string, Summary>} */
  const totals = new Map();
  for (const shard of shards(account)) {
    /** @type {Page<Summary>} */
    const page = await get(`${accountPath(account.id)}/summary`, { period, from: iso(from), to: iso(to), shard });
    for (const { start, opening, out, closing } of page.data) {
      const sum = totals.get(start) ?? { opening: 0, out: 0, closing: 0 };
      totals.set(start, { start, opening: sum.opening + opening, out: sum.out + out, closing: sum.closing + closing });
    }
  }
  return [...totals.values()].sort((a, b) => Date.parse(a.start) - Date.parse(b.start));
}
