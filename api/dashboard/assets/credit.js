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

/** The metadata that an operation must have for a grant to pay for it. */
function restrictionFields() {
  const nameInput = textInput("applies-to-name");
  const valuesInput = textInput("applies-to-values");
  /** @param {string} text */
  function parseName(text) {
    if (!text && valuesInput.value.trim()) throw new Error("Give the name that has these values.");
    return text;
  }
  /** @param {string} text */
  function parseValues(text) {
    const listed = text.split(/\s*,\s*/).filter(Boolean);
    if (!listed.length && nameInput.value.trim()) throw new Error("Give at least one value.");
    return listed;
  }
  const name = field("Pays only for the metadata", nameInput, parseName, "Such as model. Empty is for anything.");
  const values = field("With any of the values", valuesInput, parseValues, "Such as large, vision.");
  return {
    element: fieldRow(name, values),
    read: () => (name.read() ? { [name.read()]: values.read() } : undefined),
  };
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
  const start = timeField("starts-at", "Starts, if later", { locale: () => account });
  const restriction = restrictionFields();
  const expiry = timeField("expires-at", "Expires, if ever", { locale: () => account });
  const priority = countField("priority", "Priority", {
    value: DEFAULT_PRIORITY,
    most: 100,
    hint: "The lowest is spent first.",
  });
  paymentDialog(host, account, {
    kind: "grant",
    title: `Give ${account.id} a grant`,
    fields: [amount.element, fieldRow(start, expiry), restriction.element, priority.element],
    read: () => ({
      type: "credit",
      amount: amount.read(),
      starts_at: start.read(),
      expires_at: expiry.read(),
      applies_to: restriction.read(),
      priority: priority.read() ?? DEFAULT_PRIORITY,
    }),
    report,
  });
}
