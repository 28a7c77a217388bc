import { accountPath, get } from "./api.js";
import { downloadEntries } from "./csv.js";
import { button, h, show } from "./dom.js";
import { count, money } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, card, note, table, words } from "./parts.js";
import { DAY, SECOND, dayStart, iso, stamp } from "./time.js";

/** @import {Account, Entry} from "./types.js" */

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function entriesCard(current, signal) {
  const { id, shards } = current();
  const [first, last] = ["first-day", "last-day"].map((name) => h("input", { id: name, type: "date", min: "1970-01-01", max: "2200-01-01" }));
  const shard = h("select", { id: "shard" }, ...Array.from({ length: shards ?? 0 }, (_, i) => h("option", {}, String(i))));
  const following = h("input", { id: "follow", type: "checkbox", checked: true });
  const progress = h("span", { id: "download-state", class: "muted", role: "status" });

  /** @type {(input: HTMLInputElement, days: number) => string} */
  const bound = (input, days) => (input.value && input.validity.valid ? iso(dayStart(input.valueAsNumber + days * DAY, current().timezone)) : "");
  const filter = () => ({ from: bound(first, 0), to: bound(last, 1), shard: shard.value });

  const list = pager(signal, {
    every: SECOND,
    labels: ["Newer", "Older"],
    paused: () => !following.checked,
    load: (after) => get(`${accountPath(id)}/entries`, { ...filter(), after, order: "desc", limit: 20 }),
    /** @param {Entry[]} entries */
    draw: (entries) => (entries.length ? entryTable(entries, current()) : note("No entries in this range.")),
  });
  for (const input of [first, last, shard]) input.addEventListener("change", list.restart);

  /** @type {AbortController | undefined} */
  let running;
  const download = button("Download CSV", async () => {
    if (running) return running.abort();
    running = new AbortController();
    const stopped = AbortSignal.any([signal, running.signal]);
    show(download, "Cancel download");
    try {
      const saved = await downloadEntries(current(), filter(), stopped, (read) => show(progress, `${count(read)} entries…`));
      show(progress, `Saved ${count(saved)} entries.`);
    } catch (error) {
      show(progress, !stopped.aborted && h("span", { class: "bad" }, `Nothing was saved: ${/** @type {Error} */ (error).message}.`));
    }
    running = undefined;
    show(download, "Download CSV");
  }, { id: "download" });

  const tools = h("div", { class: "tools" },
    progress,
    h("label", {}, following, "Follow"),
    shards ? h("label", {}, "Shard", shard) : null,
    h("label", {}, "From", first),
    h("label", {}, "To", last),
    download);
  return card("entries", "Entries", [tools], list.element);
}

/**
 * @param {Entry[]} entries
 * @param {Account} account
 */
function entryTable(entries, { scale, timezone }) {
  /** @param {Entry} entry */
  const change = ({ delta }) => {
    if (delta === 0) return h("span", { class: "muted" }, "–");
    return h("b", { class: delta > 0 && "good" }, (delta > 0 ? "+" : "") + money(delta, scale));
  };
  return table([
    ["No.", "number muted wide", (entry) => count(entry.version)],
    [`Time (${timezone})`, "time", (entry) => stamp(entry.at, timezone)],
    ["Type", "", (entry) => words(entry.type)],
    ["Change", "number", change],
    ["Balance", "number", (entry) => money(entry.balance, scale)],
    ["Key", "key", (entry) => entry.key],
    ["Details", "details", (entry) => entryDetails(entry, scale)],
  ], entries);
}

/**
 * @param {Entry} entry
 * @param {number} scale
 */
function entryDetails({ delta, amount, counterparty, ref, code, metadata = {} }, scale) {
  /** @type {(name: string, value: Node | string) => Node} */
  const tag = (name, value) => h("span", { class: "tag" }, h("bdi", { class: "muted" }, name), " ", h("bdi", {}, value));
  return h("div", { class: "tags" },
    delta === 0 && amount !== 0 && tag("amount", money(amount, scale)),
    counterparty && tag("with", accountLink(counterparty)),
    ref && tag("ref", ref),
    code && tag("code", code),
    ...Object.entries(metadata).map(([name, value]) => tag(name, value)));
}
