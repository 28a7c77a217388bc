// The overview's two lists: the accounts that need attention, and all of them.

import { search, sparing } from "./api.js";
import { h } from "./dom.js";
import { textInput } from "./field.js";
import { available, currency, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, note, table } from "./parts.js";
import { recall, remember } from "./place.js";
import { SECOND } from "./time.js";
import { statusBadge, statusCell, verdict, withBlockers } from "./verdict.js";

/** @import {Query} from "./api.js" */
/** @import {Column} from "./parts.js" */
/** @import {Account} from "./types.js" */

/** @param {Query} query */
async function accountPage(query) {
  const { data, next } = await search("v1/accounts", query);
  return { data: await withBlockers(data), next };
}

/** @type {Column<Account>} */
const ACCOUNT = ["Account", "name", (account) => accountLink(account.id)];

/** @type {Column<Account>} */
const AVAILABLE = ["Available", "number", (account) => (account.unfunded ? h("span", { class: "muted" }, "unfunded") : h("span", {},
  h("b", { class: available(account) < 0 && "bad" }, money(available(account), account.scale)), h("span", { class: "unit" }, ` ${currency(account)}`)))];

/**
 * The search narrows both lists.
 * @param {AbortSignal} signal
 */
export function accountLists(signal) {
  const input = textInput("search", recall("q"), { type: "search", maxlength: 128, placeholder: "Search any part of an id", "aria-label": "Search accounts by any part of their id" });
  const attention = pager(signal, {
    name: "attention",
    every: sparing(2 * SECOND),
    load: (after) => accountPage({ attention: "true", contains: recall("q"), after, limit: 10 }),
    draw: attentionTable,
  });
  const all = pager(signal, {
    name: "page",
    every: sparing(SECOND),
    load: (after) => accountPage({ contains: recall("q"), after, limit: 20 }),
    draw: accountTable,
  });

  let typing = 0;
  signal.addEventListener("abort", () => clearTimeout(typing));
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      remember({ q: input.value.trim() });
      attention.restart();
      all.restart();
    }, 150);
  });
  return { search: input, attention: card("attention", "Needs attention", [], attention.element), all: card("accounts", "Accounts", [], all.element) };
}

/** @param {Account[]} accounts */
function attentionTable(accounts) {
  if (!accounts.length) return note(`No account${recall("q") && " that matches"} is blocked or low.`);
  return table([
    ACCOUNT,
    ["Status", "", statusBadge],
    ["Why", "words", (account) => verdict(account).reason],
    ["May end", "words muted", (account) => verdict(account).ends],
    AVAILABLE,
  ], accounts, (account) => account.id);
}

/** @param {Account[]} accounts */
function accountTable(accounts) {
  if (!accounts.length) {
    return note(recall("q") ? `No account id contains “${recall("q")}”.` : "No accounts yet. An admin can create one here, or load a file with hotledger import accounts.");
  }
  return table([
    ACCOUNT,
    ["Status", "words", statusCell],
    ["Balance", "number", (account) => money(account.balance, account.scale)],
    ["Held", "number muted", (account) => money(account.held, account.scale)],
    AVAILABLE,
  ], accounts, (account) => account.id);
}
