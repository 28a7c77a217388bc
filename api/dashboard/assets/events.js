// The events that a webhook's receiver has not taken.

import { get, service } from "./api.js";
import { caller } from "./caller.js";
import { openDialog } from "./dialog.js";
import { button, h, show } from "./dom.js";
import { count } from "./money.js";
import { pager } from "./pager.js";
import { accountLink, badge, card, labelOf, note, table } from "./parts.js";
import { adaptivePause } from "./poll.js";
import { formatTime, localZone, SECOND } from "./time.js";

/** @import {EventFilter, UndeliveredEvent} from "../types.js" */

/**
 * The card shows once there is such an event, or if that cannot be told.
 * @param {AbortSignal} signal
 */
export function eventsCard(signal) {
  const outcome = h("span", { id: "resent", class: "good", role: "status" });
  const resendAll = button("Send all again", () => resendDialog("all undelivered events", {}), { id: "resend-all" });
  const list = pager(signal, {
    name: "events",
    every: adaptivePause(3 * SECOND),
    load: (after) => get("/v1/events", { after, limit: 10 }),
    loaded(events) {
      if (events.length) element.hidden = false;
      resendAll.hidden = !events.length || !caller.isAdmin();
    },
    failed() {
      element.hidden = false;
      resendAll.hidden = true;
    },
    draw: (events) => (events.length ? eventTable(events) : note("Every event has been delivered.")),
  });
  const element = card(
    "events",
    "Undelivered events",
    [h("div", { class: "tools" }, outcome, resendAll)],
    list.element,
  );
  element.hidden = true;

  /**
   * @param {string} what
   * @param {EventFilter} filter
   */
  function resendDialog(what, filter) {
    const effect = "Each is tried at once, and then for another 72 hours. It keeps its id.";
    async function send() {
      const due = await service().resendEvents(filter);
      show(outcome, `Due now: ${count(due)}.`);
    }
    openDialog(element, {
      title: `Send ${what} again?`,
      fields: [],
      review: () => ({ verb: "Send again", summary: [h("p", { class: "muted" }, effect)], send }),
    });
  }

  // The rows are redrawn without their listeners, so the card listens for their buttons.
  element.addEventListener("click", ({ target }) => {
    const { event, receiver } = target instanceof HTMLElement ? target.dataset : {};
    if (event) resendDialog("this event", { id: event, receiver });
  });
  return element;
}

/** @param {UndeliveredEvent[]} events */
function eventTable(events) {
  /** @param {UndeliveredEvent} row */
  const subject = ({ type, account }) => h("span", {}, `${type} `, account && accountLink(account));
  /** @param {UndeliveredEvent} row */
  const state = ({ state, error }) =>
    h("div", {}, badge(labelOf(state), state === "failed" ? "bad" : "warn"), h("small", { class: "muted" }, error));
  /** @param {UndeliveredEvent} row */
  const resend = ({ id, receiver }) =>
    caller.isAdmin() && h("button", { type: "button", "data-event": id, "data-receiver": receiver }, "Send again");
  return table(
    [
      ["Event", "name", subject],
      [`Time (${localZone})`, "time", (row) => formatTime(row.at, localZone)],
      ["Receiver", "key", (row) => row.receiver],
      ["Status", "words", state],
      ["Attempts", "number", (row) => count(row.attempts)],
      ["", "", resend],
    ],
    events,
    (row) => `${row.id} ${row.version} ${row.receiver}`,
  );
}
