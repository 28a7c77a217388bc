// The wallet that an account belongs to, with the budgets under it.

import { get, getAccount } from "./api.js";
import { capList } from "./caps.js";
import { h, show } from "./dom.js";
import { netSpend, usage } from "./history.js";
import { available, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, failure, table } from "./parts.js";
import { adaptivePause, poll } from "./poll.js";
import { iso, midnight, SECOND } from "./time.js";
import { statusBadge } from "./verdict.js";

/** @import {Problem} from "./api.js" */
/** @import {Account, Page} from "../types.js" */
/** @typedef {Account & {depth: number}} Level */

/** @param {string} id The ids of a tree agree up to the first ~. */
const familyPrefix = (id) => `${id.split("~")[0]}~`;

/**
 * Reads the ancestors that the accounts lack, as far as the key may see them.
 * @param {Account[]} accounts
 */
async function withAncestors(accounts) {
  const known = new Map(accounts.map((account) => [account.id, account]));
  // The loop also meets the accounts that it adds.
  for (const { parent } of known.values()) {
    if (!parent || known.has(parent)) continue;
    try {
      known.set(parent, await getAccount(parent));
    } catch (error) {
      if (/** @type {Problem} */ (error).code !== "forbidden") throw error;
    }
  }
  return known;
}

/**
 * One page of the tree, each level before those under it. The account and its ancestors are on every page.
 * @param {Account} account
 * @param {string} after
 * @returns {Promise<Page<Level>>}
 */
async function treePage(account, after) {
  const page = await get("/v1/accounts", { prefix: familyPrefix(account.id), after, limit: 25 });
  const known = await withAncestors([...page.data, account]);
  const all = [...known.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  /** @type {(level: Account) => Account} */
  const rootOf = (level) => {
    const parent = known.get(level.parent ?? "");
    return parent ? rootOf(parent) : level;
  };
  /** @type {(level: Account, depth: number) => Level[]} */
  const branch = (level, depth) => {
    const children = all.filter((each) => each.parent === level.id);
    return [{ ...level, depth }, ...children.flatMap((child) => branch(child, depth + 1))];
  };
  return { data: branch(rootOf(account), 0), next: page.next };
}

/**
 * What each level, with all under it, has spent today in the wallet's zone.
 * @param {Account} wallet
 * @param {Map<string, string | undefined>} parents A cache that this fills as needed. A parent never changes.
 * @param {AbortSignal} signal
 */
async function spentToday(wallet, parents, signal) {
  const rows = await usage(wallet, { from: iso(midnight(wallet.timezone)), group_by: "account" }, signal);
  let after = "";
  while (rows.some((row) => !parents.has(row.group))) {
    const page = await get("/v1/accounts", { prefix: familyPrefix(wallet.id), after, limit: 1000 });
    for (const { id, parent } of page.data) parents.set(id, parent);
    if (!page.next) break;
    after = page.next;
  }
  /** @type {Map<string, bigint>} */
  const spent = new Map();
  for (const row of rows) {
    // What a budget spends counts for it and for each of its ancestors.
    for (let id = row.group; id; id = parents.get(id) ?? "") {
      spent.set(id, (spent.get(id) ?? 0n) + netSpend([row]));
    }
  }
  return spent;
}

/**
 * The card shows only for an account that has a parent or budgets.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function treeCard(current, signal) {
  /** @type {Map<string, string | undefined>} */
  const parents = new Map();
  /** @type {Map<string, bigint> | undefined} */
  let spent;
  const errorBox = h("div");

  /** @param {Account} wallet */
  function followSpend(wallet) {
    poll(signal, {
      every: adaptivePause(3 * SECOND),
      load: () => spentToday(wallet, parents, signal),
      loaded(totals) {
        spent = totals;
        show(errorBox);
        list.redraw();
      },
      failed(problem) {
        spent = undefined;
        show(errorBox, failure(problem));
      },
    });
  }

  const list = pager(signal, {
    name: "tree",
    every: 2 * SECOND,
    load: (after) => treePage(current(), after),
    loaded(levels) {
      for (const { id, parent } of levels) parents.set(id, parent);
      if (levels.length < 2 || !element.hidden) return;
      element.hidden = false;
      followSpend(levels[0]);
    },
    draw: (levels) => treeTable(levels, current(), spent),
  });
  const element = card("tree", "Wallet and budgets", [], errorBox, list.element);
  element.hidden = true;
  return element;
}

/**
 * @param {Level[]} levels
 * @param {Account} account
 * @param {Map<string, bigint> | undefined} spent
 */
function treeTable(levels, { id, scale }, spent) {
  return table(
    [
      [
        "Account",
        "name",
        (level) =>
          h(
            "div",
            { class: `depth-${level.depth}` },
            level.id === id ? h("b", { "aria-current": "page" }, id) : accountLink(level.id),
          ),
      ],
      ["Status", "", statusBadge],
      ["Caps", "caps", (level) => level.caps && h("div", {}, ...capList(level, { brief: true }))],
      ["Spent today", "number", (level) => (spent ? money(spent.get(level.id) ?? 0, scale) : "–")],
      ["Held", "number muted", (level) => money(level.held, scale)],
      [
        "Available",
        "number",
        (level) =>
          level.kind === "unfunded"
            ? h("span", { class: "muted" }, "unfunded")
            : h("b", {}, money(available(level), scale)),
      ],
    ],
    levels,
    (level) => level.id,
  );
}
