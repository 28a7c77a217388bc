import { accountLists } from "./accounts.js";
import { caller } from "./caller.js";
import { chart, Recording } from "./chart.js";
import { createDialog } from "./create.js";
import { button, h, show } from "./dom.js";
import { eventsCard } from "./events.js";
import { healthList, incidentList } from "./health.js";
import { lockCard } from "./lock.js";
import { count } from "./money.js";
import { accountLink, card, figure, meter, note } from "./parts.js";
import { formatClock, formatDuration, localZone, realNow } from "./time.js";

/** @import {View} from "./main.js" */
/** @import {Status} from "../types.js" */

/** It outlives the page, so that a visit to an account does not empty the chart. */
const traffic = new Recording();

/**
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function overviewPage(signal) {
  const figures = h("dl", { class: "figures" });
  const graph = chart("Operations and refusals per second", signal);
  const busiest = h("div");
  const health = h("div");
  const incidents = h("div");
  const lists = accountLists(signal);
  const create = button("New account", () => createDialog(heading), { id: "create", class: "primary" });
  const heading = h(
    "div",
    { class: "heading" },
    h("h1", {}, "Overview"),
    h("div", { class: "tools" }, lists.search, create),
  );
  // The service withholds what concerns the whole ledger from a key that has a scope.
  const seesAll = !caller.isScoped();
  const element = h(
    "div",
    { class: "stack" },
    heading,
    lists.attention,
    seesAll && eventsCard(signal),
    seesAll && figures,
    h(
      "div",
      { class: "columns" },
      lists.all,
      h(
        "div",
        { class: "stack" },
        card("busiest", "Busiest accounts", [h("span", { class: "muted" }, "last 30 s")], busiest),
        card("health", "Health", [], health),
        lockCard(signal),
        seesAll && card("incidents", "Incidents", [], incidents),
      ),
    ),
    seesAll && card("traffic", "Traffic", [], graph.element),
  );

  /** @param {Status} status */
  function update(status) {
    const focused = busiest.querySelector("li:focus-within")?.getAttribute("data-key");
    create.hidden = status.role !== "admin";
    show(busiest, busiestList(status, focused));
    show(health, healthList(status));
    if (seesAll) updateWhole(status);
  }

  /** @param {Status} status */
  function updateWhole(status) {
    const { operations_per_second: operations, refusals_per_second: refusals } = status.traffic;
    show(
      figures,
      figure("operations", "Operations", { value: count(operations), remark: "per second" }),
      figure("refusals", "Refusals", { value: count(refusals), remark: "per second" }),
      figure("lag", "Sync lag", {
        value: formatDuration(status.lag_ms),
        remark: "oldest unsynced operation",
        tone: status.lag_ms > 5000 ? "bad" : "",
      }),
      figure("backlog", "Backlog", { value: count(status.backlog), remark: "operations not yet in SQL" }),
    );
    traffic.add(realNow(), operations, () => refusals);
    graph.draw({
      ...traffic.window(),
      fromZero: true,
      names: ["Operations/s", "Refusals/s"],
      value: count,
      time: (time) => formatClock(time, localZone),
    });
    show(incidents, ...incidentList(status));
  }
  return { element, update };
}

/**
 * @param {Status} status
 * @param {string | null | undefined} focused The account with the focus stays even if it is no longer busy.
 */
function busiestList({ traffic: { busiest: accounts }, scoped }, focused) {
  const rows = accounts.map(({ account, operations_per_second: rate, refusals_per_second: refused }) => {
    const percentRefused = Math.max(1, Math.round((100 * refused) / rate));
    return h(
      "li",
      { "data-key": account },
      h("div", {}, accountLink(account), refused > 0 && h("small", { class: "bad" }, `${percentRefused}% refused`)),
      meter(rate / accounts[0].operations_per_second, refused > rate / 2 ? "bad" : ""),
      h("span", { class: "number" }, `${rate < 1 ? "<1" : count(rate)}/s`),
    );
  });
  if (focused && !accounts.some(({ account }) => account === focused)) {
    rows.push(h("li", { "data-key": focused }, h("div", {}, accountLink(focused))));
  }
  if (rows.length) return h("ol", { class: "ranking" }, ...rows);
  return note(scoped ? "None of this key's accounts is among the busiest." : "No traffic.");
}
