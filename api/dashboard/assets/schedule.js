// A schedule, and what has been spent against the service's plan for it.

import { hoursText } from "./describe.js";
import { h, show } from "./dom.js";
import { money } from "./money.js";
import { badge, card, facts, meter } from "./parts.js";
import { formatDuration, formatMinute, now } from "./time.js";

/** @import {Account} from "../types.js" */
/** @typedef {NonNullable<Account["schedule"]>} Schedule */

/** @param {() => Account} current */
export function scheduleCard(current) {
  const state = h("div");
  const body = h("div");
  const element = card("schedule", "Schedule", [state], body);

  function refresh() {
    const { schedule, scale, timezone } = current();
    element.hidden = !schedule;
    if (!schedule) return;
    const { starts_at: start, ends_at: end, hours = [], paced } = schedule;
    const stretches = hours.map((stretch) => h("div", {}, hoursText(stretch).replaceAll(",", ", ")));
    show(state, stateBadge(schedule));
    show(
      body,
      planBar(schedule, scale),
      facts([
        ["Starts", start && formatMinute(start, timezone)],
        ["Ends", end && formatMinute(end, timezone)],
        ["Hours", stretches.length > 0 && h("div", {}, ...stretches)],
        ["Pacing", paced && "even, to the end"],
      ]),
    );
  }
  return { element, refresh };
}

/** @param {Schedule} schedule */
function stateBadge({ open, starts_at: start = "", ends_at: end = "" }) {
  if (open === undefined) return badge("Unknown", "warn");
  if (open) return badge("Open", "good");
  // A time that is not set reads as NaN, for which both comparisons are false.
  if (Date.parse(end) <= now()) return badge("Ended");
  if (Date.parse(start) > now()) return badge(`Starts in ${formatDuration(Date.parse(start) - now())}`, "warn");
  return badge("Outside its hours", "warn");
}

/**
 * Only a paced schedule has a plan.
 * @param {Schedule} schedule
 * @param {number} scale
 */
function planBar({ planned, spent }, scale) {
  if (planned === undefined || spent === undefined) return null;
  const figures = `${money(spent, scale)} of ${money(planned, scale)}`;
  return h(
    "div",
    { class: "cap" },
    h("p", {}, h("b", {}, "Spent of the plan"), h("span", { class: "number" }, figures)),
    meter(planned ? spent / planned : 0),
    h(
      "p",
      { class: "muted" },
      "The plan runs up to this minute, from midnight or the last change of funds or settings.",
    ),
  );
}
