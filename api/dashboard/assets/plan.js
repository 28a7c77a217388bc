// What a change of the allowance would give, as the service works it out in a dry run.

import { isRefusal, reasonOf, service } from "./api.js";
import { h } from "./dom.js";
import { moneyWithCurrency } from "./money.js";
import { facts } from "./parts.js";
import { formatMinute } from "./time.js";

/** @import {Account, AccountChange} from "../types.js" */

/**
 * @param {Account} account
 * @param {AccountChange} change All of it, since a new time zone moves the periods.
 */
export async function planOutlook(account, change) {
  const after = await dryRun(account, change);
  const { at_once: atOnce = 0, next } = after.allowance ?? {};
  /** @param {string} time */
  const when = (time) => formatMinute(time, after.timezone);
  const sign = atOnce > 0 ? "+" : "";
  return h(
    "div",
    { id: "outlook", class: "receipt" },
    h("h3", {}, "What the customer gets"),
    facts([
      ["At once", atOnce ? sign + moneyWithCurrency(atOnce, after) : "no change to the balance"],
      [`On ${next && when(next.starts_at)}`, next && `${moneyWithCurrency(next.amount, after)}`],
      ["Which lasts until", next && when(next.ends_at)],
    ]),
    h(
      "small",
      { class: "muted" },
      `Times are in ${after.timezone}. Spending before you save can change the first line.`,
    ),
  );
}

/**
 * @param {Account} account
 * @param {AccountChange} change
 */
async function dryRun({ id, settings_version }, change) {
  try {
    return await service().tryAccountChange(id, { ...change, settings_version });
  } catch (error) {
    const lead = isRefusal(error) ? "This would be refused" : "Could not ask what this would give";
    throw new Error(`${lead}: ${reasonOf(error)}.`);
  }
}
