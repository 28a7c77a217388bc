// The chart of an account's balance and spend.

import { poll, successive } from "./api.js";
import { Recording, chart } from "./chart.js";
import { historyStart, summaries } from "./history.js";
import { money } from "./money.js";
import { card, failure, note, segments } from "./parts.js";
import { DAY, HOUR, MINUTE, SECOND, now, stamp } from "./time.js";

/** @import {Account} from "./types.js" */

/** @type {Record<string, number>} */
const LENGTHS = { hour: HOUR, day: DAY, month: 30 * DAY, year: 365 * DAY };

/**
 * The finest period that suits what there is of a range, so that a young account's year shows its minutes.
 * `letters` is the part of a time stamp that labels the axis.
 * @type {{period: string, step: number, upTo: number, letters: [number, number]}[]}
 */
const GRAINS = [
  { period: "minute", step: MINUTE, upTo: 10 * MINUTE, letters: [11, 19] },
  { period: "minute", step: MINUTE, upTo: 3 * HOUR, letters: [11, 16] },
  { period: "hour", step: HOUR, upTo: 7 * DAY, letters: [5, 16] },
  { period: "day", step: DAY, upTo: Infinity, letters: [0, 10] },
];

/**
 * @param {Account} account
 * @param {number} length
 */
async function past(account, length) {
  const start = await historyStart(account);
  const to = Math.max(now(), start.at + SECOND);
  const from = Math.max(start.at, Math.floor((to - length) / MINUTE) * MINUTE);
  const { period, step, letters } = GRAINS.find(({ upTo }) => to - from <= upTo) ?? GRAINS[0];
  // After a retirement, the first period that is left has no opening balance.
  const first = start.retired ? Math.max(from, start.at + step) : from;
  const rows = await summaries(account, period, Math.min(to - 1, first), to);
  const born = from === start.at && !start.retired;
  const starts = rows.map((row) => Math.max(start.at, Date.parse(row.start)));
  const points = rows.map((row, i) => ({ start: starts[i], end: starts[i + 1] ?? to, line: row.closing, bar: row.out }));
  return { period, letters, plot: { points, from: starts[0], to, opening: born ? start.balance : rows[0]?.opening } };
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function trendCard(current, signal) {
  const graph = chart("Balance and spend", signal);
  const recording = new Recording();
  const nextRange = successive(signal);
  let live = true;

  /** @param {[number, number]} letters */
  const labels = (letters) => ({
    /** @param {number} units */
    value: (units) => money(Math.round(units), current().scale),
    /** @param {number} time */
    time: (time) => stamp(time, current().timezone).slice(...letters),
  });

  // Samples show only how far the balance fell.
  const drawLive = () => graph.draw({ ...recording.window(), ...labels([11, 19]), names: ["Balance", "Net spend"] });

  const ranges = segments("range", { live: "Live", hour: "Hour", day: "Day", month: "Month", year: "Year" }, (name) => {
    const range = nextRange();
    live = name === "live";
    if (live) return drawLive();
    graph.clear(note("Loading…"));
    poll(range, name === "hour" ? 5 * SECOND : MINUTE / 4, () => past(current(), LENGTHS[name]), ({ period, letters, plot }) => {
      graph.draw({ ...plot, ...labels(letters), names: ["Balance", `Spend per ${period}`] });
    }, (problem) => graph.clear(failure(problem)));
  });

  return {
    element: card("trend", "Balance and spend", [ranges], graph.element),
    sample() {
      const { balance } = current();
      recording.add(now(), balance, (before) => Math.max(0, (before?.line ?? balance) - balance));
      if (live) drawLive();
    },
  };
}
