// One operation by its key, and what the service says became of it.

import { addressParameter, updateAddress } from "./address.js";
import { codeOf, get, reasonOf } from "./api.js";
import { caller } from "./caller.js";
import { button, h, show } from "./dom.js";
import { entryDetails, entryTable } from "./entries.js";
import { field, textInput } from "./field.js";
import { count, money, moneyWithCurrency } from "./money.js";
import { accountLink, badge, facts, labelOf, markAge, note, table } from "./parts.js";
import { adaptivePause, latestOnly, poll } from "./poll.js";
import { refundDialog } from "./refund.js";
import { formatTime, SECOND } from "./time.js";

/** @import {Account, Entry, LegState, OperationState} from "../types.js" */

const MOST_SHOWN = 50;

/** @type {Record<string, string>} */
const HOLD_TONES = { open: "cold", expired: "warn", closed: "" };

/**
 * Reads an operation's state to the end of the service's search.
 * @param {{id: string, key: string}} operation
 * @param {AbortSignal} signal
 * @param {(state: OperationState) => void} progress It is given each reply that is not the last.
 * @returns {Promise<OperationState>}
 */
async function readState(operation, signal, progress) {
  /** @type {Entry[]} */
  const entries = [];
  let after = "";
  while (true) {
    const state = await get("/v1/accounts/{id}/operations/state", { ...operation, after, limit: 1000 });
    signal.throwIfAborted();
    entries.push(...state.entries);
    if (!state.next) return { ...state, entries };
    progress({ ...state, entries });
    after = state.next;
  }
}

/**
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
export function lookUpPanel(current, signal) {
  const input = textInput("operation-key", addressParameter("key"), {
    maxlength: 255,
    placeholder: "The operation's Idempotency-Key",
  });
  const key = field("Key", input, String);
  const refund = button("Refund", () => shown && refundDialog(element, current(), shown, report), { id: "refund" });
  const outcome = h("span", { id: "refund-outcome", class: "good", role: "status" });
  const tools = h("div", { class: "tools" }, h("button", {}, "Look up"), refund, outcome);
  const form = h("form", { class: "filters" }, key.element, tools);
  const body = h("div", { "aria-live": "polite" });
  const element = h("div", { id: "look-up" }, form, body);
  const nextLookUp = latestOnly(signal);
  /** @type {OperationState | undefined} */
  let shown;

  /** @param {string} text */
  async function report(text) {
    follow(addressParameter("key"));
    show(outcome, text);
  }

  /** @param {OperationState} state */
  function draw(state) {
    shown = state;
    // Taking money back from receivers needs the rights of a transfer too.
    const mayRefund = caller.maySend("refund") && (!state.legs || caller.maySend("transfer"));
    refund.hidden = !state.refundable || state.next !== null || !mayRefund;
    show(body, ...findings(state, current()));
  }

  /** @param {Node} message */
  function drawOnly(message) {
    shown = undefined;
    refund.hidden = true;
    show(body, message);
  }

  /** @param {string} name */
  function follow(name) {
    const wanted = nextLookUp();
    updateAddress({ key: name });
    show(outcome);
    markAge(body)();
    drawOnly(note(name ? "Looking…" : "An operation is found on the account that it was sent to."));
    if (!name) return;
    /** @param {OperationState} state The sums of a search that has finished stay until the next one has. */
    const progress = (state) => shown?.next !== null && draw(state);
    poll(wanted, {
      every: adaptivePause(2 * SECOND),
      load: () => readState({ id: current().id, key: name }, wanted, progress),
      loaded: draw,
      failed: (error) => drawOnly(whyMissing(error)),
      aged: markAge(body),
    });
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    follow(key.read());
  });
  follow(key.read());
  return element;
}

/** @param {unknown} error */
function whyMissing(error) {
  const code = codeOf(error);
  if (code === "operation_not_found") return note(`Not found: ${reasonOf(error)}.`);
  // The key is retired or malformed, and asking again will not change that.
  if (["already_applied", "invalid_request"].includes(code)) return note(`Nothing to show: ${reasonOf(error)}.`);
  return h("p", { class: "note bad" }, `Could not look this up: ${reasonOf(error)}. Trying again.`);
}

/**
 * @param {OperationState} state
 * @param {Account} account
 */
function receipt(state, account) {
  const { operation } = state;
  const { scale, timezone } = account;
  /** @param {number | undefined} units */
  const amount = (units) => units !== undefined && h("b", {}, money(units, scale));
  /** @type {(name: string, units: number | undefined) => [string, Node | false]} */
  const sum = (name, units) => [state.next ? `${name} so far` : name, amount(units)];
  const balanceOf = operation.shard === undefined ? "Balance" : `Balance of shard ${operation.shard}`;
  return h(
    "div",
    { id: "operation", class: "receipt" },
    h(
      "div",
      { class: "title" },
      h("h3", {}, `${labelOf(operation.type)} of ${moneyWithCurrency(operation.delta ?? operation.amount, account)}`),
      state.state && badge(labelOf(state.state), HOLD_TONES[state.state]),
      operation.committed ? badge("Committed", "good") : badge("Not yet committed", "warn"),
    ),
    facts([
      [`Time (${timezone})`, formatTime(operation.at, timezone)],
      [`${balanceOf} after it`, money(operation.balance, scale)],
      ["Expiry", state.expires_at && formatTime(state.expires_at, timezone)],
      [state.state ? "Still held" : "Left", amount(state.remaining)],
      sum("Captured", state.captured),
      sum("Refunded", state.refunded),
      sum("Revoked", state.revoked),
      sum("Lapsed", state.lapsed),
      ["Left to refund", !state.next && amount(state.refundable)],
    ]),
    state.legs && legTable(state.legs, scale),
    entryDetails(state.legs ? { ...operation, legs: [] } : operation, account),
  );
}

/**
 * @param {LegState[]} legs
 * @param {number} scale
 */
function legTable(legs, scale) {
  /** @param {LegState} leg */
  const receiver = ({ to, rejected }) =>
    h("div", { class: "tags" }, accountLink(to), rejected && badge(`Came back: ${rejected}`, "warn"));
  return table(
    [
      ["Receiver", "name", receiver],
      ["Amount", "number", (leg) => money(leg.amount, scale)],
      ["Refunded", "number", (leg) => money(leg.refunded, scale)],
      ["Left to refund", "number", (leg) => money(leg.refundable, scale)],
    ],
    legs,
    (leg) => leg.to,
  );
}

/**
 * @param {OperationState} state
 * @param {Account} account
 */
function findings(state, account) {
  const { entries, next } = state;
  return [
    receipt(state, account),
    entries.length > 0 && entryTable(entries.slice(-MOST_SHOWN), account),
    entries.length > MOST_SHOWN && note(`These are the last ${MOST_SHOWN} of ${count(entries.length)} entries.`),
    !next && entries.length === 0 && note("Nothing has followed from it."),
    next && note("Searching the later entries…"),
  ];
}
