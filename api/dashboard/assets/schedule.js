// A schedule, and what has been spent against an even plan for it.

import { get } from "./api.js";
import { hoursText } from "./describe.js";
import { h, show } from "./dom.js";
import { historyStart, netSpend, usage } from "./history.js";
import { money } from "./money.js";
import { againstEven, openMinutes, progress } from "./pacing.js";
import { badge, card, facts, failure, meter } from "./parts.js";
import { adaptivePause, poll } from "./poll.js";
import { formatDuration, formatMinute, iso, now, SECOND } from "./time.js";

/** @import {Account} from "../types.js" */

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function scheduleCard(current, signal) {
  const state = h("div");
  const plan = h("div");
  const terms = h("div");
  const element = card("schedule", "Schedule", [state], plan, terms);

  poll(signal, {
    every: adaptivePause(3 * SECOND),
    load: () => planBar(current(), signal),
    loaded: (bar) => show(plan, bar),
    failed: (problem) => show(plan, failure(problem)),
  });

  function refresh() {
    const account = current();
    element.hidden = !account.schedule;
    if (!account.schedule) return;
    const { starts_at: start, ends_at: end, hours = [], paced } = account.schedule;
    show(state, stateBadge(account));
    show(
      terms,
      facts([
        ["Starts", start && formatMinute(start, account.timezone)],
        ["Ends", end && formatMinute(end, account.timezone)],
        [
          "Hours",
          hours.length > 0 &&
            h("div", {}, ...hours.map((stretch) => h("div", {}, hoursText(stretch).replaceAll(",", ", ")))),
        ],
        ["Pacing", paced && "even, to the end"],
      ]),
    );
  }
  return { element, refresh };
}

/** @param {Account} account */
function stateBadge(account) {
  // A time that is not set reads as NaN, for which both comparisons are false.
  const start = Date.parse(account.schedule?.starts_at ?? "");
  const end = Date.parse(account.schedule?.ends_at ?? "");
  if (end <= now()) return badge("Ended");
  if (start > now()) return badge(`Starts in ${formatDuration(start - now())}`, "warn");
  return openMinutes(account, now(), now() + 1) ? badge("Open", "good") : badge("Outside its hours", "warn");
}

/**
 * The plan spreads what was spent and what is left over the open minutes. It needs an end, and funds.
 * @param {Account} account
 * @param {AbortSignal} signal
 */
async function planBar(account, signal) {
  const { schedule, scale, kind } = account;
  if (!schedule?.ends_at || kind !== "standard") return null;
  const end = Date.parse(schedule.ends_at);
  const opened = (await historyStart(account)).at;
  const start = schedule.starts_at ? Date.parse(schedule.starts_at) : opened;
  // Both figures are of one moment, long enough ago to be committed, so that their sum stands still.
  const moment = Math.max(opened + 1, now() - 3 * SECOND);
  const { balance } = await get("/v1/accounts/{id}", { id: account.id, at: iso(moment) });
  const rows = start < moment ? await usage(account, { from: iso(start), to: iso(moment) }, signal) : [];
  const spent = Number(netSpend(rows));
  const total = spent + Math.max(0, balance);
  const { share } = progress(account, start, end);
  const used = total ? spent / total : 0;
  const [standing, tone] = againstEven(used, share, "plan");
  return h(
    "div",
    { class: "cap" },
    h("p", {}, h("b", {}, "Spent"), h("span", { class: "number" }, `${money(spent, scale)} of ${money(total, scale)}`)),
    meter(used, tone, share),
    h(
      "p",
      { class: "muted" },
      h("span", { class: tone }, standing),
      h("span", {}, `${money(Math.round(total * share), scale)} planned by now`),
    ),
  );
}
