// A schedule, and what has been spent against an even plan for it.

import { accountPath, get, poll, sparing } from "./api.js";
import { hoursText } from "./describe.js";
import { h, show } from "./dom.js";
import { historyStart, netSpend, usage } from "./history.js";
import { money } from "./money.js";
import { againstEven, openMinutes, progress } from "./pacing.js";
import { badge, card, facts, failure, meter } from "./parts.js";
import { SECOND, iso, now, span, stamp } from "./time.js";

/** @import {Account} from "./types.js" */

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function scheduleCard(current, signal) {
  const [state, plan, terms] = [h("div"), h("div"), h("div")];
  const element = card("schedule", "Schedule", [state], plan, terms);

  poll(signal, sparing(3 * SECOND), () => planBar(current(), signal), (bar) => show(plan, bar), (problem) => show(plan, failure(problem)));

  function refresh() {
    const account = current();
    element.hidden = !account.schedule;
    if (!account.schedule) return;
    const { starts_at: start, ends_at: end, hours = [], paced } = account.schedule;
    show(state, stateBadge(account));
    show(terms, facts([
      ["Starts", start && stamp(start, account.timezone).slice(0, 16)],
      ["Ends", end && stamp(end, account.timezone).slice(0, 16)],
      ["Hours", hours.length > 0 && h("div", {}, ...hours.map((stretch) => h("div", {}, hoursText(stretch).replaceAll(",", ", "))))],
      ["Pacing", paced && "even, to the end"],
    ]));
  }
  return { element, refresh };
}

/** @param {Account} account */
function stateBadge(account) {
  const [start, end] = [account.schedule?.starts_at, account.schedule?.ends_at].map((time) => Date.parse(time ?? ""));
  if (end <= now()) return badge("Ended");
  if (start > now()) return badge(`Starts in ${span(start - now())}`, "warn");
  return openMinutes(account, now(), now() + 1) ? badge("Open", "good") : badge("Outside its hours", "warn");
}

/**
 * The plan spreads what was spent and what is left over the open minutes. It needs an end, and funds.
 * @param {Account} account
 * @param {AbortSignal} signal
 */
async function planBar(account, signal) {
  const { schedule, scale, kind, unfunded } = account;
  if (!schedule?.ends_at || kind !== "standard" || unfunded) return null;
  const end = Date.parse(schedule.ends_at);
  const opened = (await historyStart(account)).at;
  const start = schedule.starts_at ? Date.parse(schedule.starts_at) : opened;
  // Both figures are of one moment, long enough ago to be committed, so that their sum stands still.
  const moment = Math.max(opened + 1, now() - 3 * SECOND);
  const { balance } = await get(accountPath(account.id), { at: iso(moment) });
  const spent = start < moment ? Number(netSpend(await usage(account, { from: iso(start), to: iso(moment) }, signal))) : 0;
  const total = spent + Math.max(0, balance);
  const { share } = progress(account, start, end);
  const used = total && spent / total;
  const [standing, tone] = againstEven(used, share, "plan");
  return h("div", { class: "cap" },
    h("p", {}, h("b", {}, "Spent"), h("span", { class: "number" }, `${money(spent, scale)} of ${money(total, scale)}`)),
    meter(used, tone, share),
    h("p", { class: "muted" }, h("span", { class: tone }, standing), h("span", {}, `${money(Math.round(total * share), scale)} planned by now`)));
}
