import { get } from "./api.js";
import { appliesToText } from "./describe.js";
import { h, show } from "./dom.js";
import { money } from "./money.js";
import { badge, card, failure, keyLink, labelOf, markAge, metadataTags, note, table, tag } from "./parts.js";
import { poll } from "./poll.js";
import { DAY, formatDue, formatTime, now, SECOND } from "./time.js";

/** @import {Account, Grant} from "../types.js" */

/**
 * The service's own grants have keys that name their kind and their period. Any other is named by its key.
 * @param {string} key
 * @param {string} zone
 */
export function grantName(key, zone) {
  const [, kind, start, end] = /^§(allowance|rollover)\/(?:\d+\/)?(\d+)-(\d+)$/.exec(key) ?? [];
  if (!kind) return key;
  const [from, to] = [start, end].map((time) => formatTime(Number(time), zone));
  if (Number(end) - Number(start) > 2 * DAY) return `${labelOf(kind)} ${from.slice(0, 10)} to ${to.slice(0, 10)}`;
  return `${labelOf(kind)} from ${from}`;
}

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
    failed(error) {
      element.hidden = false;
      show(body, failure(error));
    },
    aged: markAge(body),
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
  function name({ grant: key, metadata, starts_at: start = "", applies_to: restriction }) {
    const label = key.startsWith("§") ? grantName(key, timezone) : keyLink(id, key);
    return h(
      "div",
      { class: "tags" },
      label,
      restriction && tag("only for", appliesToText(restriction)),
      ...metadataTags(metadata),
      Date.parse(start) > now() && badge(`Starts ${formatDue(start, timezone)}`, "warn"),
    );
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
