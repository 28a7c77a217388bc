// The overview's two lists: the accounts that need attention, and all of them.

import { addressParameter, updateAddress } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { textInput } from "./field.js";
import { available, currency, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, note, table } from "./parts.js";
import { adaptivePause } from "./poll.js";
import { SECOND } from "./time.js";
import { statusBadge, statusCell, verdict, withBlockers } from "./verdict.js";

/** @import {Column} from "./parts.js" */
/** @import {Account, Page, RouteParameters} from "../types.js" */

/**
 * The server may end a page of a search before it has found anything. This reads on until it has.
 * @param {RouteParameters<"/v1/accounts">} query
 * @returns {Promise<Page<Account>>}
 */
async function searchAccounts(query) {
  const { data, next } = await get("/v1/accounts", query);
  if (!data.length && next) return searchAccounts({ ...query, after: next });
  return { data: await withBlockers(data), next };
}

/** @param {Account} account */
function availableCell(account) {
  if (account.kind === "unfunded") return h("span", { class: "muted" }, "unfunded");
  const units = available(account);
  const amount = h("b", { class: units < 0 && "bad" }, money(units, account.scale));
  return h("span", {}, amount, h("span", { class: "unit" }, ` ${currency(account)}`));
}

/** @type {Column<Account>} */
const ACCOUNT = ["Account", "name", (account) => accountLink(account.id)];

/** @type {Column<Account>} */
const AVAILABLE = ["Available", "number", availableCell];

/** How long typing must pause before a search is sent, in milliseconds. */
const TYPING_PAUSE = 150;

/**
 * The search narrows both lists.
 * @param {AbortSignal} signal
 */
export function accountLists(signal) {
  const input = textInput("search", addressParameter("q"), {
    type: "search",
    maxlength: 128,
    placeholder: "Search any part of an id",
    "aria-label": "Search accounts by any part of their id",
  });
  const attention = pager(signal, {
    name: "attention",
    every: adaptivePause(2 * SECOND),
    load: (after) => searchAccounts({ attention: true, contains: addressParameter("q"), after, limit: 10 }),
    draw: attentionTable,
  });
  const all = pager(signal, {
    name: "page",
    every: adaptivePause(SECOND),
    load: (after) => searchAccounts({ contains: addressParameter("q"), after, limit: 20 }),
    draw: accountTable,
  });

  let typing = 0;
  signal.addEventListener("abort", () => clearTimeout(typing));
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      updateAddress({ q: input.value.trim() });
      attention.restart();
      all.restart();
    }, TYPING_PAUSE);
  });
  return {
    search: input,
    attention: card("attention", "Needs attention", [], attention.element),
    all: card("accounts", "Accounts", [], all.element),
  };
}

/** @param {Account[]} accounts */
function attentionTable(accounts) {
  if (!accounts.length) return note(`No account${addressParameter("q") && " that matches"} is blocked or low.`);
  return table(
    [
      ACCOUNT,
      ["Status", "", statusBadge],
      ["Why", "words", (account) => verdict(account).reason],
      ["May end", "words muted", (account) => verdict(account).ends],
      AVAILABLE,
    ],
    accounts,
    (account) => account.id,
  );
}

/** @param {Account[]} accounts */
function accountTable(accounts) {
  if (!accounts.length) {
    return note(
      addressParameter("q")
        ? `No account id contains “${addressParameter("q")}”.`
        : "No accounts yet. An admin can create one here, or load a file with hotledger import accounts.",
    );
  }
  return table(
    [
      ACCOUNT,
      ["Status", "words", statusCell],
      ["Balance", "number", (account) => money(account.balance, account.scale)],
      ["Held", "number muted", (account) => money(account.held, account.scale)],
      AVAILABLE,
    ],
    accounts,
    (account) => account.id,
  );
}
