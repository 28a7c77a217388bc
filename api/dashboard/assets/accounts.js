// The searchable list of accounts, whose balances follow the stream.

import { get, successive } from "./api.js";
import { h } from "./dom.js";
import { available, currency, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, note, statusBadge, table } from "./parts.js";
import { watch } from "./stream.js";
import { SECOND } from "./time.js";

/** @import {Account, Page} from "./types.js" */

/** It outlives the page, so that Back returns to the same search. */
let prefix = "";

/** @param {AbortSignal} signal */
export function accountList(signal) {
  const search = h("input", { id: "search", type: "search", value: prefix, maxlength: 128, placeholder: "Id starts with…", "aria-label": "Search accounts by the start of their id", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const nextStream = successive(signal);
  /** @type {Map<string, Account>} */
  const live = new Map();
  let watched = "";
  let frame = 0;

  /** @param {Account[]} accounts */
  function follow(accounts) {
    const ids = accounts.map((account) => account.id);
    if (ids.join() === watched) return;
    watched = ids.join();
    live.clear();
    const stream = nextStream();
    if (!ids.length) return;
    watch(ids, stream, (account) => {
      live.set(account.id, account);
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(list.redraw);
    });
  }

  const list = pager(signal, {
    every: 5 * SECOND,
    /** @returns {Promise<Page<Account>>} */
    load: async (after) => (/^[\w.:@~-]*$/.test(prefix) ? get("v1/accounts", { prefix, after, limit: 20 }) : { data: [], next: null }),
    loaded: follow,
    draw: (accounts) => accountTable(accounts.map((account) => live.get(account.id) ?? account)),
  });

  let typing = 0;
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      prefix = search.value.trim();
      list.restart();
    }, 150);
  });
  return card("accounts", "Accounts", [search], list.element);
}

/** @param {Account[]} accounts */
function accountTable(accounts) {
  if (!accounts.length) {
    return note(prefix ? `No account id starts with “${prefix}”. Ids are case-sensitive.` : "No accounts yet. Create one with POST /v1/accounts, or load a file with hotledger import accounts.");
  }
  return table([
    ["Account", "name", (account) => accountLink(account.id)],
    ["Status", "", statusBadge],
    ["Held", "number muted wide", (account) => money(account.held, account.scale)],
    ["Available", "number wide", (account) => money(available(account), account.scale)],
    ["Balance", "number", (account) => h("span", {}, h("b", { class: account.balance < 0 && "bad" }, money(account.balance, account.scale)), h("span", { class: "unit" }, ` ${currency(account)}`))],
  ], accounts);
}
