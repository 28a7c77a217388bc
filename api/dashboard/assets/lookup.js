// One operation by its key, and the entries that have referred to it since.

import { addressParameter, updateAddress } from "./address.js";
import { get } from "./api.js";
import { button, h, show } from "./dom.js";
import { entryDetails, entryTable } from "./entries.js";
import { field, textInput } from "./field.js";
import { count, money, moneyWithCurrency } from "./money.js";
import { accountLink, badge, facts, labelOf, note } from "./parts.js";
import { latestOnly } from "./poll.js";
import { formatTime } from "./time.js";

/** @import {Problem} from "./api.js" */
/** @import {Account, Entry, Page, Result} from "../types.js" */

/** A busy account's history has no end, so the search stops after so many pages until it is asked to go on. */
const PAGES_AT_ONCE = 10;
const MOST_SHOWN = 50;

/** @param {Entry} entry */
const refunded = (entry) => (entry.type === "refund" ? entry.amount : 0);

/**
 * The totals that each type of operation has, and what a later entry adds to each.
 * @type {Record<string, Record<string, (entry: Entry) => number>>}
 */
const TOTALS = {
  hold: {
    // A hold that was charged on expiry is corrected by a later entry, so the deltas are what counts.
    Captured: (entry) => -entry.delta,
  },
  credit: {
    Revoked: (entry) => (entry.type === "revocation" ? -entry.delta : 0),
    Lapsed: (entry) => (entry.type === "lapse" ? -entry.delta : 0),
  },
  debit: { Refunded: refunded },
  capture: { Refunded: refunded },
  renewal: { Refunded: refunded },
};

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function lookUpPanel(current, signal) {
  const key = field(
    "Key",
    textInput("operation-key", addressParameter("key"), {
      maxlength: 255,
      placeholder: "The operation's Idempotency-Key",
    }),
    String,
  );
  const form = h("form", { class: "filters" }, key.element, h("div", { class: "tools" }, h("button", {}, "Look up")));
  const body = h("div", { role: "status" });
  const more = button("Search on", () => resume?.(), { id: "search-on", hidden: true });
  const nextLookUp = latestOnly(signal);
  /** @type {(() => void) | undefined} */
  let resume;

  /**
   * @param {string} name
   * @param {AbortSignal} wanted
   */
  async function lookUp(name, wanted) {
    const { id } = current();
    const result = await get("/v1/accounts/{id}/operations", { id, key: name });
    /** @type {Entry[]} */
    const later = [];
    /** @type {string | null} */
    let after = "";
    for (let pages = 1; after !== null && !wanted.aborted; pages++) {
      /** @type {Page<Entry>} */
      const page = await get("/v1/accounts/{id}/entries", { id, ref: name, from: result.at, after, limit: 1000 });
      if (wanted.aborted) return;
      // A budget may use the same key for an operation of its own. The copies of its entries have a counterparty.
      later.push(...page.data.filter((entry) => !entry.counterparty || !(result.type in TOTALS)));
      after = page.next;
      show(body, ...findings(result, later, after === null, current()));
      if (after === null || pages % PAGES_AT_ONCE !== 0) continue;
      more.hidden = false;
      await new Promise((resolve) => {
        resume = () => resolve(undefined);
      });
      more.hidden = true;
    }
  }

  function start() {
    const name = key.read();
    const wanted = nextLookUp();
    updateAddress({ key: name });
    more.hidden = true;
    show(body, note(name ? "Looking…" : "An operation is found on the account that it was sent to."));
    if (!name) return;
    lookUp(name, wanted).catch((/** @type {Problem} */ problem) => {
      if (wanted.aborted) return;
      const classes = problem.code === "operation_not_found" ? "note" : "note bad";
      show(body, h("p", { class: classes }, `Not found: ${problem.message}.`));
    });
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    start();
  });
  start();
  return h("div", { id: "look-up" }, form, body, more);
}

/**
 * @param {Result} result
 * @param {Entry[]} later
 * @param {boolean} complete Whether the search has reached the last entry.
 * @param {Account} account
 */
function findings(result, later, complete, account) {
  const { type, amount, at, expires_at: expiry, to, committed } = result;
  /** @type {[string, Node][]} */
  const totals = Object.entries(TOTALS[type] ?? {}).map(([name, part]) => {
    const total = later.reduce((sum, entry) => sum + part(entry), 0);
    const share = `${money(total, account.scale)} of ${money(amount, account.scale)}`;
    return [complete ? name : `${name} so far`, h("b", {}, share)];
  });
  return [
    h(
      "div",
      { id: "operation", class: "receipt" },
      h(
        "div",
        { class: "title" },
        h("h3", {}, `${labelOf(type)} of ${moneyWithCurrency(result.delta ?? amount, account)}`),
        committed ? badge("Committed", "good") : badge("Not yet committed", "warn"),
      ),
      facts([
        [`Time (${account.timezone})`, formatTime(at, account.timezone)],
        ["To", to && accountLink(to)],
        ["Expiry", expiry && formatTime(expiry, account.timezone)],
        ["Balance after it", money(result.balance, account.scale)],
        ...totals,
      ]),
      entryDetails(result, account),
    ),
    later.length > 0 && entryTable(later.slice(-MOST_SHOWN), account),
    later.length > MOST_SHOWN && note(`These are the last ${MOST_SHOWN} of ${count(later.length)} entries.`),
    complete && later.length === 0 && note("No later entry refers to it."),
    !complete && note("The search has not reached the newest entries yet."),
  ];
}
