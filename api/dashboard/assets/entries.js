import { get, reasonOf } from "./api.js";
import { downloadEntries } from "./csv.js";
import { dayFields } from "./days.js";
import { appliesToText, changeText, settingName } from "./describe.js";
import { button, h, show } from "./dom.js";
import { checkField } from "./field.js";
import { grantName } from "./grants.js";
import { count, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, keyLink, labelOf, metadataTags, note, table, tag } from "./parts.js";
import { formatTime, SECOND } from "./time.js";

/** @import {Account, Entry, Result} from "../types.js" */

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function entriesPanel(current, signal) {
  const following = checkField("follow", "Follow", true);
  const progress = h("span", { id: "download-state", class: "muted", role: "status" });
  const range = dayFields(current, signal, () => list.restart());

  const list = pager(signal, {
    name: "older",
    every: SECOND,
    labels: ["Newer", "Older"],
    paused: () => !following.read(),
    load: (after) =>
      get("/v1/accounts/{id}/entries", {
        id: current().id,
        from: range.days().from,
        to: range.days().to,
        after,
        order: "desc",
        limit: 20,
      }),
    draw: (entries) => (entries.length ? entryTable(entries, current()) : note("No entries in this range.")),
  });

  /** @type {AbortController | undefined} */
  let running;
  const download = button("Download CSV", startOrCancelDownload, { id: "download" });

  async function startOrCancelDownload() {
    if (running) return running.abort();
    show(progress);
    const wrong = range.check();
    if (wrong) return wrong.input.focus();
    running = new AbortController();
    const stopped = AbortSignal.any([signal, running.signal]);
    show(download, "Cancel download");
    try {
      const saved = await downloadEntries(current(), range.days(), stopped, (read) =>
        show(progress, `${count(read)} entries…`),
      );
      show(progress, `Saved ${count(saved)} entries.`);
    } catch (error) {
      show(progress, !stopped.aborted && h("span", { class: "bad" }, `Nothing was saved: ${reasonOf(error)}.`));
    }
    running = undefined;
    show(download, "Download CSV");
  }

  return h(
    "div",
    { id: "entries" },
    h(
      "div",
      { class: "filters" },
      ...range.elements,
      h("div", { class: "tools" }, progress, following.element, download),
    ),
    list.element,
  );
}

/**
 * A link to the look-up of an entry's key or ref, on the account that the operation was sent to.
 * @param {Partial<Entry> & Pick<Entry, "account" | "type">} entry
 * @param {string} key
 */
function operationLink({ account, type, copy, counterparty }, key) {
  // A posting's ref may be a key of any account that its source has dealt with, and a rejection's is a code.
  if (type === "posting" || type === "rejection") return key;
  const sentElsewhere = copy || type === "transfer_in" || type === "reversal";
  return keyLink(sentElsewhere && counterparty ? counterparty : account, key);
}

/**
 * @param {Entry[]} entries
 * @param {Account} account
 */
export function entryTable(entries, account) {
  const { scale, timezone } = account;
  /** @param {Entry} entry */
  const change = ({ delta }) => {
    if (delta === 0) return h("span", { class: "muted" }, "–");
    return h("b", { class: delta > 0 && "good" }, (delta > 0 ? "+" : "") + money(delta, scale));
  };
  return table(
    [
      ["No.", "number muted wide", (entry) => count(entry.version)],
      [`Time (${timezone})`, "time", (entry) => formatTime(entry.at, timezone)],
      ["Type", "", (entry) => labelOf(entry.type)],
      ["Change", "number", change],
      ["Balance", "number", (entry) => money(entry.balance, scale)],
      ["Key", "key", (entry) => operationLink(entry, entry.key)],
      ["Details", "details", (entry) => entryDetails(entry, account)],
    ],
    entries,
    (entry) => entry.version,
  );
}

/**
 * @param {Result & Partial<Entry> | Entry} entry An entry, or the result of a look-up, which has some of its fields.
 * @param {Account} account
 */
export function entryDetails(entry, account) {
  const {
    delta,
    amount,
    counterparty,
    ref,
    code,
    actor,
    forced,
    occurred_at: occurred,
    starts_at: start,
    applies_to: restriction,
    reserved,
    legs = [],
    grants = [],
    changes = {},
  } = entry;
  const { scale, timezone } = account;
  return h(
    "div",
    { class: "tags" },
    actor && tag("by", actor),
    ...Object.entries(changes).map(([name, change]) => tag(settingName(name), changeText(name, change, account))),
    delta === 0 && amount !== 0 && tag("amount", money(amount, scale)),
    reserved ? tag("reserved", money(reserved, scale)) : null,
    ...legs.map((leg) =>
      tag(entry.type === "refund" ? "from" : "to", accountLink(leg.to), ` ${money(leg.amount, scale)}`),
    ),
    counterparty && tag("with", accountLink(counterparty)),
    ref && tag("ref", ref.startsWith("§") ? grantName(ref, timezone) : operationLink(entry, ref)),
    code && tag("code", code),
    start && tag("starts", formatTime(start, timezone)),
    restriction && tag("only for", appliesToText(restriction)),
    forced && tag("forced"),
    occurred && tag("occurred", formatTime(occurred, timezone)),
    ...grants.map((part) => part.amount > 0 && tag(grantName(part.grant, timezone), money(part.amount, scale))),
    ...metadataTags(entry.metadata),
  );
}
