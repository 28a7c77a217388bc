import { get } from "./api.js";
import { h, show } from "./dom.js";
import { money } from "./money.js";
import { card, failure, keyLink, metadataTags, note, table } from "./parts.js";
import { poll } from "./poll.js";
import { DAY, formatDue, now, SECOND } from "./time.js";

/** @import {Account, Grant} from "../types.js" */

/** @param {string} key The service names an allowance's grants itself. */
export const grantName = (key) => (key.startsWith("§") ? "Allowance" : key);

/**
 * The live grants in spending order. The card shows only once there are some, or an allowance.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function grantsCard(current, signal) {
  const body = h("div");
  const element = card(
    "grants",
    "Grants",
    [h("span", { class: "muted" }, "Spent in this order, and other money last")],
    body,
  );
  element.hidden = true;
  poll(signal, {
    every: 2 * SECOND,
    load: () => get("/v1/accounts/{id}/grants", { id: current().id }),
    loaded({ data }) {
      element.hidden = !data.length && !current().allowance;
      show(body, data.length ? grantTable(data, current()) : note("No grant has anything left."));
    },
    failed: (problem) => show(body, failure(problem)),
  });
  return element;
}

/**
 * @param {Grant[]} grants
 * @param {Account} account
 */
function grantTable(grants, { id, scale, timezone }) {
  /** @param {Grant} grant */
  const expiry = ({ expires_at: time }) =>
    time ? h("span", { class: Date.parse(time) < now() + DAY && "warn" }, formatDue(time, timezone)) : "never";
  /** @param {Grant} grant */
  function name({ grant: key, metadata }) {
    const label = key === grantName(key) ? keyLink(id, key) : grantName(key);
    return h("div", { class: "tags" }, label, ...metadataTags(metadata));
  }
  return table(
    [
      ["Grant", "name", name],
      ["Expires", "words", expiry],
      ["Priority", "number muted", (grant) => String(grant.priority)],
      ["Given", "number muted", (grant) => money(grant.amount, scale)],
      ["Held", "number muted", (grant) => money(grant.held, scale)],
      ["Left", "number", (grant) => h("b", {}, money(grant.remaining, scale))],
    ],
    grants,
    (grant) => grant.grant,
  );
}
