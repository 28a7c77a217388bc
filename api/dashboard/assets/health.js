import { h } from "./dom.js";
import { count } from "./money.js";
import { badge, facts, labelOf, note } from "./parts.js";
import { formatClock, formatTime, localZone, realNow } from "./time.js";

/** @import {Incident, Status, Store} from "../types.js" */

/** @param {Status} status */
export function healthList({ stores, partitions, instances, ack }) {
  /** @param {Store} store */
  const state = ({ kind, ok, error }) =>
    h(
      "span",
      {},
      h("span", { class: "muted" }, `${kind} `),
      ok ? badge("Up", "good") : badge("Down", "bad"),
      error && h("small", { class: "bad" }, error),
    );
  const stalled = partitions.filter((partition) => !partition.writable);
  /** @type {[string, Node][]} */
  const stalledFacts = stalled.map(({ partition, problem }) => [
    `Partition ${partition}`,
    h("span", { class: "bad" }, problem ?? "not writable"),
  ]);
  return facts([
    ["Redis", state(stores.redis)],
    ["Database", state(stores.database)],
    ["Partitions", `${partitions.length - stalled.length} of ${partitions.length} writable`],
    ...stalledFacts,
    ["Instances", count(instances)],
    ["Acknowledged by", `the ${ack}`],
  ]);
}

/** @type {{incidents: Incident[], at: number} | undefined} */
let lastRead;

/**
 * Incidents are kept in the database, so while that is down an empty list says nothing.
 * @param {Status} status
 */
export function incidentList({ incidents, stores }) {
  if (stores.database.ok || incidents.length) {
    lastRead = { incidents, at: realNow() };
    return [incidents.length ? listed(incidents) : note("None recorded.")];
  }
  const earlier = lastRead?.incidents.length ? lastRead : undefined;
  const age = earlier ? ` This list is from ${formatClock(earlier.at, localZone)}.` : "";
  return [
    h("p", { class: "note bad" }, `They cannot be read while the database is down.${age}`),
    earlier && listed(earlier.incidents),
  ];
}

/** @param {Incident[]} incidents */
function listed(incidents) {
  return h(
    "ul",
    { class: "incidents" },
    ...incidents.map(({ kind, at, partition, detail, orphaned }) =>
      h(
        "li",
        {},
        badge(labelOf(kind), orphaned ? "bad" : "warn"),
        h("p", {}, detail),
        h(
          "p",
          { class: "muted" },
          `${formatTime(at, localZone)} · partition ${partition} · ${count(orphaned)} operations orphaned`,
        ),
      ),
    ),
  );
}
