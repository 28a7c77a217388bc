import { historyStart, netSpend, summaries, usage } from "./history.js";
import { available, money } from "./money.js";
import { figure } from "./parts.js";
import { adaptivePause, poll } from "./poll.js";
import { formatClock, formatDuration, HOUR, iso, localZone, MINUTE, now, SECOND } from "./time.js";

/** @import {Account} from "../types.js" */

const WINDOW = 15 * MINUTE;
/**
 * A usage report reads each entry. Past so many entries the cheaper summaries are used, which count all money that
 * left. Among that many, a lapse or a late cost hardly shows.
 */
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
  let whyMissing = "Loading…";
  /** @type {number | undefined} When the measure was taken, if that is long ago. */
  let oldSince;

  async function measure() {
    opened ??= (await historyStart(current())).at;
    const to = now();
    const from = Math.floor((to - WINDOW) / MINUTE) * MINUTE;
    const over = Math.max(SECOND, to - Math.max(from, opened));
    const rows = await summaries(current(), { period: "minute", from, to });
    const entries = rows.reduce((sum, row) => sum + row.count, 0);
    if (entries > MOST_REPORTED) return { out: rows.reduce((sum, row) => sum + row.out, 0), over };
    const spent = netSpend(await usage(current(), { from: iso(from) }, signal));
    return { out: Math.max(0, Number(spent)), over };
  }

  poll(signal, {
    every: adaptivePause(5 * SECOND),
    load: measure,
    loaded(value) {
      measured = value;
    },
    failed() {
      measured = undefined;
      whyMissing = "history is not available";
    },
    aged(since) {
      oldSince = since;
    },
  });

  function figures() {
    if (!measured) {
      const missing = { value: "–", remark: whyMissing };
      return [figure("burn", "Burn rate", missing), figure("empty", "Time to empty", missing)];
    }
    const account = current();
    const rate = measured.out / measured.over;
    const until = oldSince ? ` before ${formatClock(oldSince, localZone)}` : "";
    return [
      figure("burn", "Burn rate", {
        value: money(Math.round(rate * HOUR), account.scale),
        remark: `per hour, over the last ${formatDuration(Math.min(WINDOW, measured.over))}${until}`,
      }),
      figure("empty", "Time to empty", timeToEmpty(account, rate)),
    ];
  }
  return { figures };
}

/**
 * @param {Account} account
 * @param {number} rate In minor units a millisecond.
 */
function timeToEmpty(account, rate) {
  const left = Number(available(account)) + account.overdraft;
  if (account.kind === "suspense") return { value: "–", remark: "a register has no funds check" };
  if (account.kind === "unfunded") return { value: "–", remark: "it has no money of its own" };
  if (left <= 0) return { value: "Empty", remark: "nothing is left to spend" };
  if (account.status !== "active") return { value: "–", remark: `the account is ${account.status}` };
  if (!rate) return { value: "–", remark: "nothing is being spent" };
  const lasts = left / rate;
  return { value: formatDuration(lasts), remark: "at this rate, with no top-up", tone: lasts < HOUR ? "warn" : "" };
}
