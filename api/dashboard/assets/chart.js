// A time chart: a line above, and bars below it on the same time axis.

import { h, show, svg } from "./dom.js";
import { note } from "./parts.js";
import { MINUTE, SECOND } from "./time.js";

/**
 * @typedef {object} Point What happened from start to end.
 * @property {number} start
 * @property {number} end
 * @property {number} line The value at the end.
 * @property {number} bar
 */

/**
 * @typedef {object} Plot
 * @property {Point[]} points Oldest first.
 * @property {number} from
 * @property {number} to
 * @property {number} [opening] The line's value at the start of the first point.
 * @property {boolean} [fromZero] Whether the line's axis includes zero.
 * @property {[line: string, bar: string]} names
 * @property {(value: number) => string} value
 * @property {(time: number) => string} time
 */

const LINE = { top: 8, bottom: 158 };
const BARS = { top: 182, bottom: 226 };
const HEIGHT = 250;
const DIGIT_WIDTH = 6.7;
const WIDEST_BAR = 28;

const RECORDING_LENGTH = 5 * MINUTE;
/** Samples that are further apart than this have a gap between them. */
const LONGEST_STEP = 4 * SECOND;

/**
 * Round whole numbers that cover a range.
 * @param {number} least
 * @param {number} most
 * @param {number} steps Roughly how many.
 */
function ticks(least, most, steps) {
  // A step far below the values themselves would be lost in a double's 15 digits.
  const rough = Math.max(1, (most - least) / steps, Math.abs(most) / 1e14);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.max(2, Math.ceil(most / step) - first + 1) }, (_, i) => (first + i) * step);
}

/**
 * Maps an axis's values to heights within a band.
 * @param {number[]} axis
 * @param {{top: number, bottom: number}} band
 * @returns {(value: number) => number}
 */
function scale(axis, { top, bottom }) {
  const least = axis[0];
  const most = axis[axis.length - 1];
  return (value) => bottom - ((value - least) / (most - least)) * (bottom - top);
}

/**
 * @param {Plot} plot
 * @param {number} width
 */
function layOut({ points, from, to, opening, fromZero, value }, width) {
  const values = [...points.map((point) => point.line), opening ?? points[0].line, ...(fromZero ? [0] : [])];
  // A level line is drawn against zero, and not against its last digit.
  if (values.every((each) => each === values[0])) values.push(0);
  const lineAxis = ticks(Math.min(...values), Math.max(...values), 4);
  const barAxis = ticks(0, Math.max(...points.map((point) => point.bar)), 1);
  const left = 10 + DIGIT_WIDTH * Math.max(...[...lineAxis, ...barAxis].map((tick) => value(tick).length));
  /** @param {number} time */
  const x = (time) => left + Math.min(1, Math.max(0, (time - from) / (to - from))) * (width - 5 - left);
  return { lineAxis, barAxis, left, x, lineY: scale(lineAxis, LINE), barY: scale(barAxis, BARS) };
}

/**
 * @param {Plot} plot
 * @param {number} width
 * @param {Point} marked
 */
function picture(plot, width, marked) {
  const { lineAxis, barAxis, left, x, lineY, barY } = layOut(plot, width);
  const { points, from, to } = plot;
  /** @type {(tick: number, y: number) => Node} */
  const gridLine = (tick, y) =>
    svg(
      "g",
      {},
      svg("line", { class: "grid", x1: left, x2: width, y1: y, y2: y }),
      svg("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, plot.value(tick)),
    );

  // A gap in the data stays a gap in the line.
  /** @type {[number, number][][]} */
  const runs = [];
  points.forEach((point, i) => {
    const afterGap = points[i - 1]?.end !== point.start;
    if (afterGap) {
      const startValue = i === 0 ? (plot.opening ?? point.line) : point.line;
      runs.push([[x(point.start), lineY(startValue)]]);
    }
    runs[runs.length - 1].push([x(point.end), lineY(point.line)]);
  });
  const bars = points.map((point) => {
    const room = x(point.end) - x(point.start);
    const margin = (room - Math.min(WIDEST_BAR, room * 0.7)) / 2;
    const start = x(point.start) + margin;
    const end = x(point.end) - margin;
    return `M${start},${BARS.bottom}V${barY(point.bar)}H${end}V${BARS.bottom}Z`;
  });
  const labels = width - left < 420 ? 1 : 4;

  return svg(
    "svg",
    { width, height: HEIGHT, "aria-hidden": "true" },
    svg(
      "g",
      {},
      ...lineAxis.map((tick) => gridLine(tick, lineY(tick))),
      ...barAxis.map((tick) => gridLine(tick, barY(tick))),
    ),
    svg("path", {
      class: "area",
      d: runs.map((run) => `M${run[0][0]},${LINE.bottom}L${run.join("L")}V${LINE.bottom}Z`).join(""),
    }),
    svg("path", { class: "line", d: runs.map((run) => `M${run.join("L")}`).join("") }),
    svg("path", { class: "bars", d: bars.join("") }),
    svg("line", { class: "cursor", x1: x(marked.end), x2: x(marked.end), y1: LINE.top, y2: BARS.bottom }),
    svg("circle", { cx: x(marked.end), cy: lineY(marked.line), r: 3.5 }),
    ...Array.from({ length: labels + 1 }, (_, i) => {
      const time = from + ((to - from) * i) / labels;
      const anchor = { 0: "start", [labels]: "end" }[i] ?? "middle";
      return svg("text", { x: x(time), y: HEIGHT - 5, "text-anchor": anchor }, plot.time(time));
    }),
  );
}

/**
 * The legend gives the figures of the last point, or of the one that the
 * pointer or the arrow keys have picked.
 * @param {string} label
 * @param {AbortSignal} signal
 */
export function chart(label, signal) {
  const element = h(
    "div",
    { class: "chart", tabindex: 0, role: "group", "aria-label": `${label}. The arrow keys read each point.` },
    note("Loading…"),
  );
  /** @type {Plot | undefined} */
  let plot;
  /** @type {number | undefined} */
  let picked;

  /** @param {Point[]} points */
  function pickedIndex(points) {
    const time = picked ?? Infinity;
    return Math.max(
      0,
      points.findLastIndex((point) => point.start <= time),
    );
  }

  function redraw() {
    if (!plot || !element.clientWidth) return;
    const point = plot.points[pickedIndex(plot.points)];
    const legend = h(
      "p",
      { class: "legend", "aria-live": picked === undefined ? "off" : "polite" },
      h("span", { class: "of-line" }, `${plot.names[0]} `, h("b", {}, plot.value(point.line))),
      h("span", { class: "of-bars" }, `${plot.names[1]} `, h("b", {}, plot.value(point.bar))),
      h("time", {}, plot.time(point.start)),
    );
    show(element, legend, picture(plot, element.clientWidth, point));
  }

  /** @param {number} [time] */
  function pick(time) {
    picked = time;
    redraw();
  }

  element.addEventListener("pointermove", (event) => {
    if (!plot) return;
    const { left, x } = layOut(plot, element.clientWidth);
    const share = (event.clientX - element.getBoundingClientRect().left - left) / (x(plot.to) - left);
    pick(plot.from + share * (plot.to - plot.from));
  });
  element.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (plot && step) pick(plot.points[Math.max(0, pickedIndex(plot.points) + step)]?.start);
  });
  element.addEventListener("pointerleave", () => pick());
  element.addEventListener("blur", () => pick());
  addEventListener("resize", redraw, { signal });

  return {
    element,
    /** @param {Plot} next */
    draw(next) {
      if (!next.points.length) return this.clear(note("Nothing to show yet."));
      plot = next;
      redraw();
    },
    /** @param {Node} reason */
    clear(reason) {
      plot = undefined;
      show(element, reason);
    },
  };
}

/** Keeps the last five minutes of figures that arrive about once a second. */
export class Recording {
  /** @type {Point[]} */
  points = [];

  /**
   * @param {number} end
   * @param {number} line
   * @param {(before: Point | undefined) => number} bar It is given the point before, unless there was a gap.
   */
  add(end, line, bar) {
    const last = this.points.at(-1);
    const before = last && end > last.end && end - last.end < LONGEST_STEP ? last : undefined;
    this.points = this.points.filter((point) => point.end > end - RECORDING_LENGTH && point.end < end);
    this.points.push({ start: before?.end ?? end - SECOND, end, line, bar: bar(before) });
  }

  /** The window starts at a minute and widens as the recording grows. */
  window() {
    const to = this.points.at(-1)?.end ?? 0;
    return { points: this.points, from: Math.min(this.points[0]?.start ?? 0, to - MINUTE), to };
  }
}
