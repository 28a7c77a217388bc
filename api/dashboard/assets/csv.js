import { get } from "./api.js";
import { h } from "./dom.js";
import { count, decimal } from "./money.js";
import { formatWithOffset, MINUTE } from "./time.js";

/** @import {Days} from "./days.js" */
/** @import {Account, Entry} from "../types.js" */

/** The file is built in the tab's memory, and a spreadsheet holds little more. */
const MOST_ENTRIES = 1_000_000;

/** These are the first columns of hotledger export, with its escaping, so hotledger match reads this file too. */
const HEADER = "version,at,key,type,delta,balance,held,ref,counterparty,code,metadata\r\n";

/**
 * Quotes text, with an apostrophe before anything that would start a formula.
 * That includes the place after a semicolon, where many spreadsheets split.
 * @param {string} text
 */
function cell(text = "") {
  const inert = text.replace(/(^|;)(?='*[\s"]*[=+\-@])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/**
 * @param {Entry} entry
 * @param {Account} account
 */
function row(entry, { scale, timezone }) {
  const figures = [entry.delta, entry.balance, entry.held].map((units) => decimal(units, scale));
  // JSON can spell a semicolon another way, so metadata needs no apostrophes.
  const metadata = entry.metadata && JSON.stringify(entry.metadata).replaceAll(";", "\\u003b");
  const texts = [entry.ref, entry.counterparty, entry.code, metadata].map((text) => cell(text));
  const cells = [
    entry.version,
    formatWithOffset(entry.at, timezone),
    cell(entry.key),
    entry.type,
    ...figures,
    ...texts,
  ];
  return `${cells.join()}\r\n`;
}

/**
 * Saves the entries of some days, oldest first, or nothing at all.
 * @param {Account} account
 * @param {Days} days
 * @param {AbortSignal} signal
 * @param {(read: number) => void} progress
 * @returns {Promise<number>} How many were saved.
 */
export async function downloadEntries(account, days, signal, progress) {
  const range = { id: account.id, from: days.from, to: days.to };
  // The end is fixed first, because a hot account can grow as fast as we read.
  const newest = await get("/v1/accounts/{id}/entries", { ...range, order: "desc", limit: 1 });
  const lastVersion = newest.data[0]?.version ?? 0;
  // The byte-order mark tells spreadsheets that this is UTF-8.
  const parts = [new Blob(["\uFEFF", HEADER])];
  let saved = 0;
  let after = "";
  while (true) {
    const page = await get("/v1/accounts/{id}/entries", { ...range, after, limit: 1000 });
    signal.throwIfAborted();
    const entries = page.data.filter((entry) => entry.version <= lastVersion);
    if (entries.length && lastVersion - entries[0].version >= MOST_ENTRIES) {
      throw new Error(`this range has over ${count(MOST_ENTRIES)} entries; narrow the dates or use hotledger export`);
    }
    parts.push(new Blob(entries.map((entry) => row(entry, account))));
    saved += entries.length;
    progress(saved);
    if (!page.next || entries.length < page.data.length) break;
    after = page.next;
  }
  const from = days.first && `-from-${days.first}`;
  const to = days.last && `-to-${days.last}`;
  saveFile(`${account.id}-entries${from}${to}.csv`, new Blob(parts, { type: "text/csv" }));
  return saved;
}

/**
 * @param {string} name
 * @param {Blob} content
 */
function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), MINUTE);
}
