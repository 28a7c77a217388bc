import { CAP_NAMES } from "./describe.js";
import { h } from "./dom.js";
import { money } from "./money.js";
import { meter } from "./parts.js";
import { formatDuration, now } from "./time.js";

/** @import {Account, Cap} from "../types.js" */

/**
 * Each cap as a bar. A paced one has a tick at what pacing allows by now.
 * @param {Account} account
 * @param {{brief?: boolean}} [options] `brief` leaves out the line under each bar.
 */
export function capList(account, { brief = false } = {}) {
  return (account.caps ?? []).map((cap) => {
    const { period, amount, paced, planned, spent = 0, resets_at } = cap;
    if (!resets_at) return null;
    const [state, tone] = capState(cap, account.scale);
    const title = `${CAP_NAMES[period]}${paced ? ", paced" : ""}`;
    const figures = `${money(spent, account.scale)} of ${money(amount, account.scale)}`;
    const resetsIn = formatDuration(Math.max(0, Date.parse(resets_at) - now()));
    return h(
      "div",
      { class: "cap" },
      h("p", {}, h("b", {}, title), h("span", { class: "number" }, figures)),
      meter(spent / amount, tone, planned === undefined ? undefined : planned / amount),
      !brief && h("p", { class: "muted" }, h("span", { class: tone }, state), h("span", {}, `resets in ${resetsIn}`)),
    );
  });
}

/**
 * How a cap stands, as words and a tone.
 * @param {Cap} cap
 * @param {number} scale
 */
function capState({ amount, paced, remaining, spent = 0 }, scale) {
  if (spent >= amount) return ["Reached", "bad"];
  if (remaining === undefined) return ["What it allows is not known", "warn"];
  if (!paced) return [`${money(remaining, scale)} left`, ""];
  return remaining ? [`Pacing allows ${money(remaining, scale)} more`, ""] : ["Held back by pacing", "bad"];
}
