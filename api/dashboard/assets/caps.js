import { CAP_NAMES } from "./describe.js";
import { h } from "./dom.js";
import { money } from "./money.js";
import { againstEven, capPace } from "./pacing.js";
import { meter } from "./parts.js";
import { now, span } from "./time.js";

/** @import {Account, Cap} from "./types.js" */

/**
 * Each cap as a bar, with a tick where even spending would stand.
 * @param {Account} account
 * @param {boolean} [brief] Leaves out the line under each bar.
 */
export function capList(account, brief) {
  return (account.caps ?? []).map((cap) => {
    const { period, amount, paced, spent = 0, resets_at } = cap;
    if (!resets_at) return null;
    const pace = capPace(account, cap);
    const [state, tone] = judge(account, cap, pace);
    return h("div", { class: "cap" },
      h("p", {}, h("b", {}, `${CAP_NAMES[period]}${paced ? ", paced" : ""}`), h("span", { class: "number" }, `${money(spent, account.scale)} of ${money(amount, account.scale)}`)),
      meter(spent / amount, tone, pace.share),
      !brief && h("p", { class: "muted" }, h("span", { class: tone }, state), h("span", {}, `resets in ${span(Math.max(0, Date.parse(resets_at) - now()))}`)));
  });
}

/**
 * A paced cap is never called "on pace", since that is just where it refuses.
 * @param {Account} account
 * @param {Cap} cap
 * @param {ReturnType<typeof capPace>} pace
 */
function judge({ scale }, { amount, paced, spent = 0 }, { share, left, tight }) {
  if (spent >= amount) return ["Reached", "bad"];
  if (!paced) return spent ? againstEven(spent / amount, share, "pace") : ["Nothing spent", ""];
  return left ? [`Pacing allows ${money(left, scale)} more`, tight ? "warn" : ""] : ["Held back by pacing", "bad"];
}
