// The form of a refund.

import { field, textInput } from "./field.js";
import { currency, editableAmount, money, parseAmount } from "./money.js";
import { paymentDialog } from "./payment.js";

/** @import {Report} from "./actions.js" */
/** @import {Account, OperationState} from "../types.js" */

/**
 * The form starts with all that is left. It always names its amount, so that the review says just what will move.
 * @param {Element} host
 * @param {Account} account
 * @param {OperationState} state
 * @param {Report} report
 */
export function refundDialog(host, account, { operation, refundable = 0 }, report) {
  const { scale } = account;
  /** @param {string} text */
  function parse(text) {
    const units = parseAmount(text, scale);
    if (units > refundable) throw new Error(`Only ${money(refundable, scale)} is left to refund.`);
    return units;
  }
  const input = textInput("amount", editableAmount(refundable, scale), { inputmode: "decimal" });
  const amount = field(`Amount ${currency(account)}`, input, parse);
  paymentDialog(host, account, {
    kind: "refund",
    title: `Refund ${operation.key}`,
    fields: [amount.element],
    read: () => ({ type: "refund", ref: operation.key, amount: amount.read() }),
    report,
  });
}
