// The forms of a top-up and of a grant.

import { countField, field, fieldRow, textInput, timeField } from "./field.js";
import { currency, parseAmount } from "./money.js";
import { paymentDialog } from "./payment.js";

/** @import {Report} from "./actions.js" */
/** @import {Account} from "../types.js" */

const DEFAULT_PRIORITY = 50;

/** @param {Account} account */
function creditAmount(account) {
  const input = textInput("amount", "", { inputmode: "decimal" });
  return field(`Amount ${currency(account)}`, input, (text) => parseAmount(text, account.scale));
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {Report} report
 */
export function topUpDialog(host, account, report) {
  const amount = creditAmount(account);
  paymentDialog(host, account, {
    kind: "top-up",
    title: `Top up ${account.id}`,
    fields: [amount.element],
    read: () => ({ type: "credit", amount: amount.read() }),
    report,
  });
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {Report} report
 */
export function grantDialog(host, account, report) {
  const amount = creditAmount(account);
  const expiry = timeField("expires-at", "Expires, if ever", { locale: () => account });
  const priority = countField("priority", "Priority", {
    value: DEFAULT_PRIORITY,
    most: 100,
    hint: "The lowest is spent first.",
  });
  paymentDialog(host, account, {
    kind: "grant",
    title: `Give ${account.id} a grant`,
    fields: [amount.element, fieldRow(expiry, priority)],
    read: () => ({
      type: "credit",
      amount: amount.read(),
      expires_at: expiry.read(),
      priority: priority.read() ?? DEFAULT_PRIORITY,
    }),
    report,
  });
}
