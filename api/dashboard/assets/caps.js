import { CAP_NAMES } from "./describe.js";
import { h } from "./dom.js";
import { money } from "./money.js";
import { againstEven, capPace } from "./pacing.js";
import { meter } from "./parts.js";
import { formatDuration, now } from "./time.js";

/** @import {Account, Cap} from "../types.js" */

/**
 * Each cap as a bar, with a tick where even spending would stand.
 * @param {Account} account
 * @param {{brief?: boolean}} [options] `brief` leaves out the line under each bar.
 */
export function capList(account, { brief = false } = {}) {
  return (account.caps ?? []).map((cap) => {
    const { period, amount, paced, spent = 0, resets_at } = cap;
    if (!resets_at) return null;
    const pace = capPace(account, cap);
    const [state, tone] = capState(account, cap, pace);
    const title = `${CAP_NAMES[period]}${paced ? ", paced" : ""}`;
    const figures = `${money(spent, account.scale)} of ${money(amount, account.scale)}`;
    const resetsIn = formatDuration(Math.max(0, Date.parse(resets_at) - now()));
    return h(
      "div",
      { class: "cap" },
      h("p", {}, h("b", {}, title), h("span", { class: "number" }, figures)),
      meter(spent / amount, tone, pace.share),
      !brief && h("p", { class: "muted" }, h("span", { class: tone }, state), h("span", {}, `resets in ${resetsIn}`)),
    );
  });
}

/**
 * How a cap stands, as words and a tone. A paced cap is never called "on pace", since that is just where it refuses.
 * @param {Account} account
 * @param {Cap} cap
 * @param {ReturnType<typeof capPace>} pace
 */
function capState({ scale }, { amount, paced, spent = 0 }, { share, left, tight }) {
  if (spent >= amount) return ["Reached", "bad"];
  if (!paced) return spent ? againstEven(spent / amount, share, "pace") : ["Nothing spent", ""];
  return left ? [`Pacing allows ${money(left, scale)} more`, tight ? "warn" : ""] : ["Held back by pacing", "bad"];
}
