import { accountPath, get, poll } from "./api.js";
import { h, show } from "./dom.js";
import { money } from "./money.js";
import { card, failure, keyLink, metadataTags, note, table } from "./parts.js";
import { DAY, SECOND, due, now } from "./time.js";

/** @import {Account, Grant} from "./types.js" */

/** @param {string} key The service names an allowance's grants itself. */
export const grantName = (key) => (key.startsWith("§") ? "Allowance" : key);

/**
 * The live grants in spending order. The card shows only once there are some, or an allowance.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function grantsCard(current, signal) {
  const body = h("div");
  const element = card("grants", "Grants", [h("span", { class: "muted" }, "Spent in this order, and other money last")], body);
  element.hidden = true;
  poll(signal, 2 * SECOND, () => get(`${accountPath(current().id)}/grants`), ({ data }) => {
    element.hidden = !data.length && !current().allowance;
    show(body, data.length ? grantTable(data, current()) : note("No grant has anything left."));
  }, (problem) => show(body, failure(problem)));
  return element;
}

/**
 * @param {Grant[]} grants
 * @param {Account} account
 */
function grantTable(grants, { id, scale, timezone }) {
  /** @param {Grant} grant */
  const expiry = ({ expires_at: time }) => (time ? h("span", { class: Date.parse(time) < now() + DAY && "warn" }, due(time, timezone)) : "never");
  return table([
    ["Grant", "name", ({ grant, metadata }) => h("div", { class: "tags" }, grant === grantName(grant) ? keyLink(id, grant) : grantName(grant), ...metadataTags(metadata))],
    ["Expires", "words", expiry],
    ["Priority", "number muted", (grant) => String(grant.priority)],
    ["Given", "number muted", (grant) => money(grant.amount, scale)],
    ["Held", "number muted", (grant) => money(grant.held, scale)],
    ["Left", "number", (grant) => h("b", {}, money(grant.remaining, scale))],
  ], grants, (grant) => grant.grant);
}
