import { h } from "./dom.js";
import { money } from "./money.js";
import { meter } from "./parts.js";
import { MINUTE, now, periodStart, span } from "./time.js";

/** @import {Account} from "./types.js" */

/** @type {Record<string, string>} */
const NAMES = { hour: "Hourly", day: "Daily", week: "Weekly", month: "Monthly" };

/**
 * Each cap as a bar, with a tick where even spending would stand.
 * @param {Account} account
 */
export function capList({ caps = [], scale, timezone }) {
  return caps.map(({ period, amount, paced, spent = 0, resets_at }) => {
    if (!resets_at) return null;
    const end = Date.parse(resets_at);
    const start = periodStart(period, end, timezone);
    const minuteEnd = (Math.floor(now() / MINUTE) + 1) * MINUTE;
    const pace = Math.min(1, (minuteEnd - start) / (end - start));
    const [verdict, tone] = judge(spent / amount, pace);
    return h("div", { class: "cap" },
      h("p", {}, h("b", {}, `${NAMES[period] ?? period}${paced ? ", paced" : ""}`), h("span", { class: "number" }, `${money(spent, scale)} of ${money(amount, scale)}`)),
      meter(spent / amount, tone, pace),
      h("p", { class: "muted" }, h("span", { class: tone }, verdict), h("span", {}, `resets in ${span(Math.max(0, end - now()))}`)));
  });
}

/**
 * @param {number} used The share of the cap that is spent.
 * @param {number} pace The share of the period that has passed.
 */
function judge(used, pace) {
  if (used >= 1) return ["Reached", "bad"];
  if (used > pace + 0.05) return ["Ahead of pace", "warn"];
  return [used < pace - 0.05 ? "Behind pace" : "On pace", ""];
}
