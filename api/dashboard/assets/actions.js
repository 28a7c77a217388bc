// What an admin key can do to an account: top it up, freeze it and unfreeze it.

import { accountPath, send } from "./api.js";
import { button, h, show } from "./dom.js";
import { currency, decimal, money, parseAmount } from "./money.js";

/** @import {Problem} from "./api.js" */
/** @import {Account} from "./types.js" */

/**
 * @param {() => Account} current
 * @param {(account: Account) => void} changed
 */
export function actions(current, changed) {
  const outcome = h("span", { id: "outcome", class: "good", role: "status" });
  /** @param {string} text */
  const report = (text) => show(outcome, text);
  const freeze = button("Freeze", () => element.append(freezeDialog(current(), changed, report)), { id: "freeze" });
  const topUp = button("Top up", () => element.append(topUpDialog(current(), report)), { id: "top-up", class: "primary" });
  const element = h("div", { class: "tools" }, outcome, freeze, topUp);
  let admin = false;

  return {
    element,
    /** @param {boolean} allowed */
    allow(allowed) {
      admin = allowed;
    },
    refresh() {
      const { status, shards } = current();
      topUp.hidden = !admin || status === "closed";
      freeze.hidden = topUp.hidden || Boolean(shards);
      show(freeze, status === "frozen" ? "Unfreeze" : "Freeze");
    },
  };
}

/**
 * A modal form, which opens once it is on the page. It stays open, with the
 * error's message, if submit throws.
 * @param {string} title
 * @param {Node[]} fields
 * @param {HTMLButtonElement} confirm
 * @param {() => Promise<void>} submit
 */
function dialog(title, fields, confirm, submit) {
  const error = h("p", { id: "dialog-error", class: "bad", role: "alert" });
  const cancel = button("Cancel", () => element.close());
  const form = h("form", { class: "form" }, h("h2", { id: "dialog-title" }, title), ...fields, error, h("div", { class: "tools" }, cancel, confirm));
  const element = h("dialog", { "aria-labelledby": "dialog-title" }, form);
  element.addEventListener("close", () => element.remove());
  element.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = cancel.disabled = true;
    await submit().then(() => element.close(), (reason) => show(error, reason.message));
    confirm.disabled = cancel.disabled = false;
  });
  queueMicrotask(() => element.showModal());
  return element;
}

/**
 * @param {Account} account
 * @param {(account: Account) => void} changed
 * @param {(text: string) => void} report
 */
function freezeDialog({ id, status }, changed, report) {
  const [verb, next, effect] = status === "frozen"
    ? ["Unfreeze", "active", "Spending will be accepted again at once."]
    : ["Freeze", "frozen", "New spending will be refused at once. Credits, refunds and captures of open holds still go through."];
  return dialog(`${verb} ${id}?`, [h("p", { class: "muted" }, effect)], h("button", { id: "confirm", class: "primary" }, verb), async () => {
    changed(await send("PATCH", accountPath(id), { status: next }));
    report(`The account is ${next}.`);
  });
}

/**
 * A top-up is remembered, across reloads, from before it is sent until its
 * outcome is known. Until then the dialog can only resend the same key, so a
 * lost reply never pays twice.
 * @param {Account} account
 * @param {(text: string) => void} report
 */
function topUpDialog(account, report) {
  const { id, scale } = account;
  const slot = `hotledger.top-up.${id}`;
  /** @returns {{key: string, amount: number} | null} */
  const unsettled = () => JSON.parse(sessionStorage.getItem(slot) ?? "null");
  /** @param {number} amount */
  const written = (amount) => `${money(amount, scale)} ${currency(account)}`.trim();

  const input = h("input", { id: "amount", inputmode: "decimal", autocomplete: "off", required: true, placeholder: decimal(0, scale) });
  const hint = h("p", { class: "muted" });
  const confirm = h("button", { id: "confirm", class: "primary" });

  function refresh() {
    const earlier = unsettled();
    input.readOnly = earlier !== null;
    if (earlier) input.value = decimal(earlier.amount, scale);
    show(hint, earlier && `A top-up of ${written(earlier.amount)} was sent, and its outcome is not known. Sending it again is safe: it applies only once.`);
    show(confirm, earlier ? "Send again" : "Top up");
  }
  refresh();

  return dialog(`Top up ${id}`, [h("label", { for: "amount" }, `Amount ${currency(account)}`), input, hint], confirm, async () => {
    const earlier = unsettled();
    const { key, amount } = earlier ?? { key: newKey(), amount: parseAmount(input.value, scale) };
    sessionStorage.setItem(slot, JSON.stringify({ key, amount }));
    try {
      await send("POST", `${accountPath(id)}/credits`, { amount, metadata: { source: "dashboard" } }, { "Idempotency-Key": key, "Hotledger-Ack": "database" });
      sessionStorage.removeItem(slot);
      report(`Added ${written(amount)}.`);
    } catch (error) {
      const { code, message } = /** @type {Problem} */ (error);
      // These say nothing about an earlier attempt; the ledger's own refusals do.
      const unjudged = ["unavailable", "unauthorized", "forbidden"].includes(code);
      if (code && code !== "outcome_unknown" && !(earlier && unjudged)) sessionStorage.removeItem(slot);
      refresh();
      throw new Error(`${unsettled() ? "Not confirmed" : "Not applied"}: ${message}.`);
    }
  });
}

/** Keys that grow with time keep the index of operations compact. */
function newKey() {
  const random = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36));
  return ["top-up", Date.now(), ...random].join("-");
}
