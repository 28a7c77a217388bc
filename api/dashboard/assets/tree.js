// An account's place in its tree: the levels above it, and the budgets directly under it.

import { codeOf, get, getAccount } from "./api.js";
import { capList } from "./caps.js";
import { h, show } from "./dom.js";
import { netSpend, usage } from "./history.js";
import { available, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, failure, markAge, table } from "./parts.js";
import { adaptivePause, latestOnly, poll } from "./poll.js";
import { iso, midnight, SECOND } from "./time.js";
import { statusBadge } from "./verdict.js";

/** @import {Account, Page} from "../types.js" */
/** @typedef {Account & {depth: number}} Level */

/**
 * An account after its ancestors, as far up as the key may see.
 * @param {Account} account
 * @returns {Promise<Account[]>}
 */
async function lineage(account) {
  if (!account.parent) return [account];
  try {
    return [...(await lineage(await getAccount(account.parent))), account];
  } catch (error) {
    if (codeOf(error) === "forbidden") return [account];
    throw error;
  }
}

/**
 * One page of an account's budgets. The account and its ancestors head every page.
 * @param {Account} account
 * @param {string} after
 * @returns {Promise<Page<Level>>}
 */
async function treePage(account, after) {
  const above = await lineage(account);
  const budgets = await get("/v1/accounts", { parent: account.id, after, limit: 20 });
  const levels = [...above, ...budgets.data].map((level, i) => ({ ...level, depth: Math.min(i, above.length) }));
  return { data: levels, next: budgets.next };
}

/**
 * What each level, with all under it, has spent in its own day.
 * @param {Account[]} levels
 * @param {AbortSignal} signal
 */
async function spentToday(levels, signal) {
  /** @type {Map<string, bigint>} */
  const spent = new Map();
  // The reports go one at a time, since a caller has only a small share of those that the service runs at once.
  for (const level of levels) {
    spent.set(level.id, netSpend(await usage(level, { from: iso(midnight(level.timezone)) }, signal)));
  }
  return spent;
}

/**
 * The card shows only for an account that has a parent or budgets, or if that cannot be told.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function treeCard(current, signal) {
  /** @type {Map<string, bigint>} */
  let spent = new Map();
  /** The ids of the levels whose spending is being followed. */
  let followed = "";
  const nextLevels = latestOnly(signal);
  const errorBox = h("div");
  const age = h("span");

  /** @param {Account[]} levels */
  function followSpend(levels) {
    const ids = levels.map((level) => level.id).join();
    if (ids === followed) return;
    followed = ids;
    const wanted = nextLevels();
    poll(wanted, {
      every: adaptivePause(5 * SECOND),
      load: () => spentToday(levels, wanted),
      loaded(totals) {
        spent = totals;
        show(errorBox);
        list.redraw();
      },
      failed(error) {
        spent = new Map();
        show(errorBox, failure(error));
        list.redraw();
      },
      aged: markAge(age, "Spent today is"),
    });
  }

  const list = pager(signal, {
    name: "tree",
    every: 2 * SECOND,
    load: (after) => treePage(current(), after),
    loaded(levels) {
      element.hidden = levels.length < 2;
      if (!element.hidden) followSpend(levels);
    },
    failed() {
      element.hidden = false;
    },
    draw: (levels) => treeTable(levels, current(), spent),
  });
  const element = card("tree", "Wallet and budgets", [age], errorBox, list.element);
  element.hidden = true;
  return element;
}

/**
 * @param {Level[]} levels
 * @param {Account} account
 * @param {Map<string, bigint>} spent
 */
function treeTable(levels, { id, scale }, spent) {
  /** @param {Level} level */
  function name(level) {
    const label = level.id === id ? h("b", { "aria-current": "page" }, id) : accountLink(level.id);
    return h("div", { class: `depth-${level.depth}` }, label);
  }
  /** @param {Level} level */
  function spending(level) {
    const units = spent.get(level.id);
    return units === undefined ? "–" : money(units, scale);
  }
  /** @param {Level} level */
  function funds(level) {
    if (level.kind === "unfunded") return h("span", { class: "muted" }, "unfunded");
    return h("b", {}, money(available(level), scale));
  }
  return table(
    [
      ["Account", "name", name],
      ["Status", "", statusBadge],
      ["Caps", "caps", (level) => level.caps && h("div", {}, ...capList(level, { brief: true }))],
      ["Spent today", "number", spending],
      ["Held", "number muted", (level) => money(level.held, scale)],
      ["Available", "number", funds],
    ],
    levels,
    (level) => level.id,
  );
}
