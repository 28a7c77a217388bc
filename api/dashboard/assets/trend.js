// The chart of an account's balance and spend.

import { chart, Recording } from "./chart.js";
import { historyStart, summaries } from "./history.js";
import { money } from "./money.js";
import { card, failure, markAge, note, segments } from "./parts.js";
import { latestOnly, poll } from "./poll.js";
import { DAY, formatTime, HOUR, MINUTE, now, realNow, SECOND } from "./time.js";

/** @import {Period} from "./history.js" */
/** @import {Account} from "../types.js" */

/** @type {Record<string, number>} */
const LENGTHS = { hour: HOUR, day: DAY, month: 30 * DAY, year: 365 * DAY };

/**
 * The finest period that suits what there is of a range, so that a young account's year shows its minutes.
 * `labelSlice` is the part of a time stamp that labels the axis.
 * @type {{period: Period, step: number, upTo: number, labelSlice: [number, number]}[]}
 */
const RESOLUTIONS = [
  { period: "minute", step: MINUTE, upTo: 10 * MINUTE, labelSlice: [11, 19] },
  { period: "minute", step: MINUTE, upTo: 3 * HOUR, labelSlice: [11, 16] },
  { period: "hour", step: HOUR, upTo: 7 * DAY, labelSlice: [5, 16] },
  { period: "day", step: DAY, upTo: Infinity, labelSlice: [0, 10] },
];

/**
 * Reads the points of a range that ends now from committed history.
 * @param {Account} account
 * @param {number} length
 */
async function pastPlot(account, length) {
  const start = await historyStart(account);
  const to = Math.max(now(), start.at + SECOND);
  const from = Math.max(start.at, Math.floor((to - length) / MINUTE) * MINUTE);
  const { period, step, labelSlice } = RESOLUTIONS.find(({ upTo }) => to - from <= upTo) ?? RESOLUTIONS[0];
  // After a retirement, the first period that is left has no opening balance.
  const first = start.retired ? Math.max(from, start.at + step) : from;
  const rows = await summaries(account, { period, from: Math.min(to - 1, first), to });
  const startsAtOpening = from === start.at && !start.retired;
  const starts = rows.map((row) => Math.max(start.at, Date.parse(row.start)));
  const points = rows.map((row, i) => ({
    start: starts[i],
    end: starts[i + 1] ?? to,
    line: row.closing,
    bar: row.out,
  }));
  return {
    period,
    labelSlice,
    plot: { points, from: starts[0], to, opening: startsAtOpening ? start.balance : rows[0]?.opening },
  };
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function trendCard(current, signal) {
  const graph = chart("Balance and spend", signal);
  const recording = new Recording();
  const nextRange = latestOnly(signal);
  let live = true;

  /** @param {[number, number]} labelSlice */
  const labels = (labelSlice) => ({
    /** @param {number} units */
    value: (units) => money(Math.round(units), current().scale),
    /** @param {number} time */
    time: (time) => formatTime(time, current().timezone).slice(...labelSlice),
  });

  // Samples show only how far the balance fell.
  const drawLive = () => graph.draw({ ...recording.window(), ...labels([11, 19]), names: ["Balance", "Net spend"] });

  const ranges = segments("range", { live: "Live", hour: "Hour", day: "Day", month: "Month", year: "Year" }, (name) => {
    const range = nextRange();
    markAge(graph.element)();
    live = name === "live";
    if (live) return drawLive();
    graph.clear(note("Loading…"));
    poll(range, {
      every: name === "hour" ? 5 * SECOND : 15 * SECOND,
      load: () => pastPlot(current(), LENGTHS[name]),
      loaded({ period, labelSlice, plot }) {
        graph.draw({ ...plot, ...labels(labelSlice), names: ["Balance", `Spend per ${period}`] });
      },
      failed: (problem) => graph.clear(failure(problem)),
      aged: markAge(graph.element),
    });
  });

  return {
    element: card("trend", "Balance and spend", [ranges], graph.element),
    sample() {
      const { balance } = current();
      recording.add(realNow(), balance, (before) => Math.max(0, (before?.line ?? balance) - balance));
      if (live) drawLive();
    },
  };
}
