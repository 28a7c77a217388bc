import { accountList } from "./accounts.js";
import { Recording, chart } from "./chart.js";
import { h, show } from "./dom.js";
import { count } from "./money.js";
import { accountLink, badge, card, facts, figure, meter, note, words } from "./parts.js";
import { localZone, now, span, stamp } from "./time.js";

/** @import {View} from "./main.js" */
/** @import {Busy, Incident, Status, Store} from "./types.js" */

/** It outlives the page, so that a visit to an account does not empty the chart. */
const traffic = new Recording();

/**
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function overviewPage(signal) {
  const figures = h("dl", { class: "figures" });
  const graph = chart("Operations and refusals per second", signal);
  const [busiest, health, incidents] = [h("div"), h("div"), h("div")];
  const element = h("div", { class: "stack" },
    h("h1", {}, "Overview"),
    figures,
    h("div", { class: "columns" },
      h("div", { class: "stack" }, card("traffic", "Traffic", [], graph.element), accountList(signal)),
      h("div", { class: "stack" }, card("busiest", "Busiest accounts", [], busiest), card("health", "Health", [], health), card("incidents", "Incidents", [], incidents))));

  /** @param {Status} status */
  function update(status) {
    const { operations_per_second: operations, refusals_per_second: refusals } = status.traffic;
    show(figures,
      figure("operations", "Operations", count(operations), "per second"),
      figure("refusals", "Refusals", count(refusals), "per second"),
      figure("lag", "Sync lag", span(status.lag_ms), "oldest unsynced operation", status.lag_ms > 5000 ? "bad" : ""),
      figure("backlog", "Backlog", count(status.backlog), "operations not yet in SQL"));
    traffic.add(now(), operations, () => refusals);
    graph.draw({ ...traffic.window(), fromZero: true, names: ["Operations/s", "Refusals/s"], value: count, time: (time) => stamp(time, localZone).slice(11) });
    show(busiest, busiestList(status.traffic.busiest));
    show(health, healthList(status));
    show(incidents, incidentList(status.incidents));
  }
  return { element, update };
}

/** @param {Busy[]} accounts */
function busiestList(accounts) {
  if (!accounts.length) return note("No traffic in the last second.");
  return h("ol", { class: "ranking" }, ...accounts.map(({ account, operations_per_second: rate }) =>
    h("li", {}, accountLink(account), meter(rate / accounts[0].operations_per_second), h("span", { class: "number" }, `${count(rate)}/s`))));
}

/** @param {Status} status */
function healthList({ stores, partitions, instances, ack }) {
  /** @param {Store} store */
  const state = ({ kind, ok, error }) => h("span", {}, h("span", { class: "muted" }, `${kind} `), ok ? badge("Up", "good") : badge("Down", "bad"), error && h("small", { class: "bad" }, error));
  const stalled = partitions.filter((partition) => !partition.writable);
  return facts([
    ["Redis", state(stores.redis)],
    ["Database", state(stores.database)],
    ["Partitions", `${partitions.length - stalled.length} of ${partitions.length} writable`],
    ...stalled.map(({ partition, problem }) => /** @type {[string, Node]} */ ([`Partition ${partition}`, h("span", { class: "bad" }, problem ?? "not writable")])),
    ["Instances", count(instances)],
    ["Writes are acknowledged by", `the ${ack}`],
  ]);
}

/** @param {Incident[]} incidents */
function incidentList(incidents) {
  if (!incidents.length) return note("None recorded.");
  return h("ul", { class: "incidents" }, ...incidents.map(({ kind, at, partition, detail, orphaned }) =>
    h("li", {},
      badge(words(kind), orphaned ? "bad" : "warn"),
      h("p", {}, detail),
      h("p", { class: "muted" }, `${stamp(at, localZone)} · partition ${partition} · ${count(orphaned)} operations orphaned`))));
}
