// What an account and its budgets spent, grouped by metadata, budget, type or grant.

import { addressParameter, updateAddress } from "./address.js";
import { get } from "./api.js";
import { dayFields } from "./days.js";
import { h, show } from "./dom.js";
import { field } from "./field.js";
import { grantName } from "./grants.js";
import { usage } from "./history.js";
import { count, money } from "./money.js";
import { accountLink, failure, labelOf, markAge, meter, note, table } from "./parts.js";
import { adaptivePause, latestOnly, poll } from "./poll.js";
import { SECOND } from "./time.js";

/** @import {Column} from "./parts.js" */
/** @import {Account, Usage} from "../types.js" */

const MOST_ROWS = 100;
const SUMS = /** @type {const} */ (["spent", "refunded", "credited", "lapsed", "repaid", "carried"]);

/** These have a column only if some row has them. */
const RARE_SUMS = ["repaid", "carried"];

/** @typedef {(typeof SUMS)[number]} Sum */

/**
 * @typedef {object} Grouping
 * @property {string} title
 * @property {(group: string, zone: string) => Node | string} name Shows a group.
 * @property {string} [none] Stands for the group that has no name.
 */

/** @type {Record<string, Grouping>} */
const GROUPINGS = {
  type: { title: "Type", name: labelOf },
  account: { title: "Budget", name: accountLink },
  grant: { title: "Grant", name: grantName, none: "Other money" },
};

/**
 * @param {string} by
 * @returns {Grouping}
 */
const grouping = (by) =>
  GROUPINGS[by] ?? {
    title: `Metadata: ${by.replace("metadata.", "")}`,
    name: (group) => h("bdi", {}, group),
    none: "Not given",
  };

/**
 * The groupings by the metadata of recent entries, the commonest first.
 * @param {Account} account
 */
async function metadataInUse(account) {
  const page = await get("/v1/accounts/{id}/entries", { id: account.id, order: "desc", limit: 500 });
  const names = page.data.flatMap((entry) => Object.keys(entry.metadata ?? {}));
  const uses = Map.groupBy(names, (name) => `metadata.${name}`);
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
  const nextLoad = latestOnly(signal);

  function load() {
    const group = by.read();
    const { from, to } = range.days();
    body.ariaBusy = "true";
    /** @param {...Node} content */
    const done = (...content) => {
      body.ariaBusy = null;
      show(body, ...content);
    };
    const wanted = nextLoad();
    poll(wanted, {
      every: adaptivePause(5 * SECOND),
      load: () => usage(current(), { from, to, group_by: group }, wanted),
      loaded(rows) {
        const content = rows.length ? usageTable(rows, group, current()) : note("Nothing moved in this range.");
        done(content, note(footnote(rows.length, from, to)));
      },
      failed: (problem) => done(failure(problem)),
      aged: markAge(body),
    });
  }

  by.input.addEventListener("change", () => {
    updateAddress({ by: by.read() });
    load();
  });
  metadataInUse(current())
    .catch(() => [])
    .then((inUse) => {
      const all = new Set([...inUse, ...Object.keys(GROUPINGS), addressParameter("by") || "type"]);
      by.input.append(
        ...[...all].map((value) =>
          h("option", { value, selected: value === addressParameter("by") }, grouping(value).title),
        ),
      );
      load();
    });
  return h("div", { id: "usage" }, h("div", { class: "filters" }, by.element, ...range.elements), body);
}

/**
 * @param {number} groups
 * @param {string} from
 * @param {string} to
 */
function footnote(groups, from, to) {
  const sentences = ["It includes the budgets under this account."];
  if (!from) sentences.push(`With no first day, it starts with ${to ? "the last day's" : "this"} month.`);
  if (groups > MOST_ROWS)
    sentences.push(`These are the largest ${MOST_ROWS} of ${count(groups)} groups, and the total is of all.`);
  return sentences.join(" ");
}

/**
 * @param {Usage[]} rows
 * @param {string} by
 * @param {Account} account
 */
function usageTable(rows, by, { scale, timezone }) {
  const { title, name, none } = grouping(by);
  const largest = rows.toSorted((a, b) => b.spent - a.spent).slice(0, MOST_ROWS);
  /** @param {Sum} sum */
  const total = (sum) => rows.reduce((all, row) => all + BigInt(row[sum]), 0n);
  const allSpent = Number(total("spent"));

  /** @param {Usage} row */
  const group = (row) => (row.group ? name(row.group, timezone) : h("span", { class: "muted" }, none));
  /** @param {Usage} row */
  function share({ spent }) {
    if (allSpent <= 0) return null;
    return h("div", {}, meter(spent / allSpent), `${((100 * spent) / allSpent).toFixed(1)}%`);
  }
  const shownSums = SUMS.filter((sum) => !RARE_SUMS.includes(sum) || rows.some((row) => row[sum]));
  /** @type {Column<Usage>[]} */
  const sums = shownSums.map((sum) => [labelOf(sum), "number", (row) => money(row[sum], scale)]);
  return table(
    [
      [title, "name", group],
      ["Share of spending", "share wide", share],
      ["Operations", "number muted", (row) => count(row.count)],
      ...sums,
    ],
    largest,
    (row) => `group ${row.group}`,
    // An operation can count in several groups, so the counts have no total.
    ["Total", "", "", ...shownSums.map((sum) => money(total(sum), scale))],
  );
}
