// What an account and its budgets spent, grouped by metadata, budget, type or grant.

import { accountPath, get, poll, sparing, successive } from "./api.js";
import { dayFields } from "./days.js";
import { h, show } from "./dom.js";
import { field } from "./field.js";
import { grantName } from "./grants.js";
import { usage } from "./history.js";
import { count, money } from "./money.js";
import { accountLink, failure, meter, note, table, words } from "./parts.js";
import { recall, remember } from "./place.js";
import { SECOND } from "./time.js";

/** @import {Account, Entry, Usage} from "./types.js" */

const MOST_ROWS = 100;

/** @type {Record<string, [label: string, name: (group: string) => Node | string, none: string]>} */
const GROUPINGS = { type: ["Type", words, ""], account: ["Budget", accountLink, ""], grant: ["Grant", grantName, "Other money"] };

/**
 * @param {string} by
 * @returns {(typeof GROUPINGS)[string]}
 */
const grouping = (by) => GROUPINGS[by] ?? [`Metadata: ${by.replace("metadata.", "")}`, (group) => h("bdi", {}, group), "Not given"];

/**
 * The groupings by the metadata of recent entries, the commonest first.
 * @param {Account} account
 */
async function metadataInUse(account) {
  /** @type {Entry[]} */
  const entries = (await get(`${accountPath(account.id)}/entries`, { order: "desc", limit: 500 })).data;
  const uses = Map.groupBy(entries.flatMap((entry) => Object.keys(entry.metadata ?? {})), (name) => `metadata.${name}`);
  return [...uses].sort((a, b) => b[1].length - a[1].length).map(([by]) => by);
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function usagePanel(current, signal) {
  const body = h("div", {}, note("Loading…"));
  const by = field("Group by", h("select", { id: "group-by" }), String);
  const range = dayFields(current, signal, load);
  const nextLoad = successive(signal);

  function load() {
    const [group, { from, to }] = [by.read(), range.days()];
    body.ariaBusy = "true";
    /** @param {...Node} content */
    const done = (...content) => {
      body.ariaBusy = null;
      show(body, ...content);
    };
    const wanted = nextLoad();
    poll(wanted, sparing(5 * SECOND), () => usage(current(), { from, to, group_by: group }, wanted), (rows) => {
      done(rows.length ? usageTable(rows, group, current()) : note("Nothing moved in this range."), note(scope(rows.length, from, to)));
    }, (problem) => done(failure(problem)));
  }

  by.input.addEventListener("change", () => {
    remember({ by: by.read() });
    load();
  });
  metadataInUse(current()).catch(() => []).then((inUse) => {
    const all = new Set([...inUse, ...Object.keys(GROUPINGS), recall("by") || "type"]);
    by.input.append(...[...all].map((value) => h("option", { value, selected: value === recall("by") }, grouping(value)[0])));
    load();
  });
  return h("div", { id: "usage" }, h("div", { class: "filters" }, by.element, ...range.elements), body);
}

/**
 * @param {number} groups
 * @param {string} from
 * @param {string} to
 */
function scope(groups, from, to) {
  const dates = from ? "" : ` With no first day, it starts with ${to ? "the last day's" : "this"} month.`;
  return `It includes the budgets under this account.${dates}${groups > MOST_ROWS ? ` These are the largest ${MOST_ROWS} of ${count(groups)} groups.` : ""}`;
}

/**
 * @param {Usage[]} rows
 * @param {string} by
 * @param {Account} account
 */
function usageTable(rows, by, { scale }) {
  const [title, name, none] = grouping(by);
  const largest = rows.toSorted((a, b) => b.spent - a.spent).slice(0, MOST_ROWS);
  return table([
    [title, "name", (row) => (row.group ? name(row.group) : h("span", { class: "muted" }, none))],
    ["Share", "share wide", (row) => meter(row.spent / (largest[0].spent || 1))],
    ["Operations", "number muted", (row) => count(row.count)],
    ["Spent", "number", (row) => h("b", {}, money(row.spent, scale))],
    ["Refunded", "number", (row) => money(row.refunded, scale)],
    ["Credited", "number", (row) => money(row.credited, scale)],
    ["Lapsed", "number", (row) => money(row.lapsed, scale)],
  ], largest, (row) => `group ${row.group}`);
}
