// The form of a refund. It starts with all that is left, and always names its amounts, so that the review says just
// what will move.

import { h } from "./dom.js";
import { field, textInput } from "./field.js";
import { currency, editableAmount, money, parseAmount } from "./money.js";
import { paymentDialog } from "./payment.js";

/** @import {Report} from "./actions.js" */
/** @import {Account, LegState, OperationState} from "../types.js" */

/**
 * @param {string} id
 * @param {string} label
 * @param {{least: number, most: number, scale: number}} bounds In minor units.
 */
function boundedAmount(id, label, { least, most, scale }) {
  /** @param {string} text */
  function parse(text) {
    const units = parseAmount(text || "0", scale, least);
    if (units > most) throw new Error(`Only ${money(most, scale)} is left to refund.`);
    return units;
  }
  return field(label, textInput(id, editableAmount(most, scale), { inputmode: "decimal" }), parse);
}

/**
 * @param {Account} account
 * @param {number} refundable
 */
function oneAmount(account, refundable) {
  const bounds = { least: 1, most: refundable, scale: account.scale };
  const amount = boundedAmount("amount", `Amount ${currency(account)}`, bounds);
  return { fields: [amount.element], read: () => ({ amount: amount.read() }) };
}

/**
 * @param {Account} account
 * @param {LegState[]} legs
 */
function amountPerLeg(account, legs) {
  const rows = legs
    .filter((leg) => leg.refundable > 0)
    .map(({ to, refundable }, i) => ({
      to,
      amount: boundedAmount(`leg-${i}`, `From ${to}`, { least: 0, most: refundable, scale: account.scale }),
    }));
  const hint = h("p", { class: "muted" }, "Each receiver gives back its amount. Clear one to leave it out.");
  return {
    fields: [hint, ...rows.map((row) => row.amount.element)],
    read() {
      const chosen = rows.map(({ to, amount }) => ({ to, amount: amount.read() })).filter((leg) => leg.amount > 0);
      if (!chosen.length) throw new Error("Give an amount for at least one receiver.");
      return { legs: chosen, amount: chosen.reduce((sum, leg) => sum + leg.amount, 0) };
    },
  };
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {OperationState} state
 * @param {Report} report
 */
export function refundDialog(host, account, { operation, refundable = 0, legs }, report) {
  const { fields, read } = legs ? amountPerLeg(account, legs) : oneAmount(account, refundable);
  paymentDialog(host, account, {
    kind: "refund",
    title: `Refund ${operation.key}`,
    fields,
    read: () => ({ type: "refund", ref: operation.key, ...read() }),
    report,
  });
}
