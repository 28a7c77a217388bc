import { poll, sparing } from "./api.js";
import { historyStart, netSpend, summaries, usage } from "./history.js";
import { available, money } from "./money.js";
import { figure } from "./parts.js";
import { HOUR, MINUTE, SECOND, iso, now, span } from "./time.js";

/** @import {Account} from "./types.js" */

const WINDOW = 15 * MINUTE;
/** A report reads each entry. Among more than so many, one lapse or late cost hardly shows. */
const MOST_REPORTED = 100_000;

/**
 * Measures how fast the account has spent lately, from committed history.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function burnRate(current, signal) {
  /** @type {number | undefined} */
  let opened;
  /** @type {{out: number, over: number} | undefined} */
  let measured;
  let missing = "Loading…";

  poll(signal, sparing(5 * SECOND), async () => {
    opened ??= (await historyStart(current())).at;
    const to = now();
    const from = Math.floor((to - WINDOW) / MINUTE) * MINUTE;
    const rows = await summaries(current(), "minute", from, to);
    const out = rows.reduce((sum, row) => sum + row.count, 0) > MOST_REPORTED
      ? rows.reduce((sum, row) => sum + row.out, 0)
      : Math.max(0, Number(netSpend(await usage(current(), { from: iso(from) }, signal))));
    return { out, over: Math.max(SECOND, to - Math.max(from, opened)) };
  }, (value) => {
    measured = value;
  }, () => {
    measured = undefined;
    missing = "history is not available";
  });

  function figures() {
    if (!measured) return [figure("burn", "Burn rate", "–", missing), figure("empty", "Time to empty", "–", missing)];
    const account = current();
    const rate = measured.out / measured.over;
    const left = Number(available(account)) + account.overdraft;
    const burn = figure("burn", "Burn rate", money(Math.round(rate * HOUR), account.scale), `per hour, over the last ${span(Math.min(WINDOW, measured.over))}`);
    if (account.kind === "suspense") return [burn, figure("empty", "Time to empty", "–", "a register has no funds check")];
    if (account.unfunded) return [burn, figure("empty", "Time to empty", "–", "it has no money of its own")];
    if (left <= 0) return [burn, figure("empty", "Time to empty", "Empty", "nothing is left to spend")];
    if (account.status !== "active") return [burn, figure("empty", "Time to empty", "–", `the account is ${account.status}`)];
    if (!rate) return [burn, figure("empty", "Time to empty", "–", "nothing is being spent")];
    return [burn, figure("empty", "Time to empty", span(left / rate), "at this rate, with no top-up", left / rate < HOUR ? "warn" : "")];
  }
  return { figures };
}
