// The chart of an account's balance and spend.

import { poll, successive } from "./api.js";
import { Recording, chart } from "./chart.js";
import { button, h } from "./dom.js";
import { historyStart, summaries } from "./history.js";
import { money } from "./money.js";
import { card, failure, note } from "./parts.js";
import { streamBroken } from "./stream.js";
import { DAY, HOUR, MINUTE, SECOND, now, stamp } from "./time.js";

/** @import {Account} from "./types.js" */

/**
 * `letters` is the part of a time stamp that labels the axis. A range with no
 * period is drawn from the stream.
 * @type {Record<string, {period?: string, step: number, length: number, letters: [number, number]}>}
 */
const RANGES = {
  Live: { step: 0, length: 0, letters: [11, 19] },
  Hour: { period: "minute", step: MINUTE, length: HOUR, letters: [11, 16] },
  Day: { period: "hour", step: HOUR, length: DAY, letters: [5, 16] },
  Month: { period: "day", step: DAY, length: 30 * DAY, letters: [0, 10] },
  Year: { period: "month", step: 31 * DAY, length: 365 * DAY, letters: [0, 7] },
};

/** It outlives the page, so that accounts can be compared over one range. */
let chosen = "Live";

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function trendCard(current, signal) {
  const graph = chart("Balance and spend", signal);
  const recording = new Recording();
  const nextRange = successive(signal);
  const buttons = Object.keys(RANGES).map((name) => button(name, () => choose(name)));
  const labels = {
    /** @param {number} units */
    value: (units) => money(Math.round(units), current().scale),
    /** @param {number} time */
    time: (time) => stamp(time, current().timezone).slice(...RANGES[chosen].letters),
  };

  // The stream merges changes, so it shows only how far the balance fell.
  const drawLive = () => graph.draw({ ...recording.window(), ...labels, names: ["Balance", "Net spend"] });

  /** @param {string} name */
  function choose(name) {
    chosen = name;
    for (const each of buttons) each.ariaPressed = String(each.textContent === name);
    const range = nextRange();
    const { period, step, length } = RANGES[name];
    if (!period) return drawLive();
    graph.clear(note("Loading…"));
    poll(range, period === "minute" ? 5 * SECOND : MINUTE / 2, async () => {
      const start = await historyStart(current());
      // After a retirement, the first period that is left has no opening balance.
      const opened = start.at + (start.retired ? step : 0);
      const to = now();
      const from = Math.floor((to - length) / MINUTE) * MINUTE;
      return { from, to, opened, rows: await summaries(current(), period, Math.min(to - 1, Math.max(from, opened)), to) };
    }, ({ from, to, opened, rows }) => {
      const starts = rows.map((row) => Date.parse(row.start));
      const points = rows.map((row, i) => ({ start: starts[i], end: starts[i + 1] ?? to, line: row.closing, bar: row.out }));
      graph.draw({ points, from: starts[0], to, opening: opened < from ? rows[0]?.opening : undefined, ...labels, names: ["Balance", `Spend per ${period}`] });
    }, (problem) => graph.clear(failure(problem)));
  }

  choose(chosen);
  return {
    element: card("trend", "Balance and spend", [h("div", { class: "segments", role: "group", "aria-label": "Range" }, ...buttons)], graph.element),
    sample() {
      if (streamBroken()) return;
      const { balance } = current();
      recording.add(now(), balance, (before) => Math.max(0, (before?.line ?? balance) - balance));
      if (!RANGES[chosen].period) drawLive();
    },
  };
}
