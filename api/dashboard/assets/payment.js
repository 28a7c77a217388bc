// Sends a top-up, a grant or a refund. Until its outcome is known, its account's forms can only send it again under
// the same key or void that key, so a lost reply never pays twice.

import { isRefusal, reasonOf, service } from "./api.js";
import { newKey } from "./client.js";
import { appliesToText } from "./describe.js";
import { Explained, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { field, textInput } from "./field.js";
import { money, moneyWithCurrency } from "./money.js";
import { facts } from "./parts.js";
import { formatMinute } from "./time.js";
import { nameOf, sumOf, unconfirmed } from "./unconfirmed.js";

/** @import {Report} from "./actions.js" */
/** @import {Review} from "./dialog.js" */
/** @import {Child} from "./dom.js" */
/** @import {Payment} from "./unconfirmed.js" */
/** @import {Account, Result} from "../types.js" */

/** @param {unknown} cause */
const notConfirmed = (cause) => new Explained(`Not confirmed: ${reasonOf(cause)}.`);

/**
 * Sends a payment, for the first time or again. It returns only if the payment has applied.
 * @param {Payment} payment
 */
async function send(payment) {
  const earlier = unconfirmed.get(payment.operation.account);
  if (earlier && earlier.operation.key !== payment.operation.key) {
    throw new Explained(`Not sent: a ${earlier.kind} from another tab must be confirmed first.`);
  }
  unconfirmed.set(payment);
  try {
    const result = await service().apply(payment.operation);
    unconfirmed.forget(payment);
    return result;
  } catch (error) {
    if (!isRefusal(error)) throw notConfirmed(error);
    // A refusal says nothing about an earlier attempt, which may still be on its way.
    const applied = earlier && (await resolve(payment));
    if (applied) return applied;
    unconfirmed.forget(payment);
    throw new Explained(`Not applied: ${reasonOf(error)}.`);
  }
}

/**
 * Ends the doubt about a payment by voiding its key.
 * @param {Payment} payment
 * @returns {Promise<Result | null>} Its result, if it had applied. If not, it never will.
 */
async function resolve(payment) {
  const { account, key } = payment.operation;
  try {
    const applied = await service().resolve(account, key);
    unconfirmed.forget(payment);
    return applied;
  } catch (error) {
    throw notConfirmed(error);
  }
}

/**
 * @param {Payment} payment
 * @returns {[string, Child][]}
 */
function termsOf({ kind, operation, locale }) {
  /** @param {string | undefined} time */
  const when = (time) => time && `${formatMinute(time, locale.timezone)} ${locale.timezone}`;
  if (operation.type === "refund") {
    /** @type {[string, string][]} */
    const legs = (operation.legs ?? []).map((leg) => [`From ${leg.to}`, money(leg.amount, locale.scale)]);
    return [["Refund of", operation.ref], ...legs];
  }
  return [
    ["Starts", when(operation.starts_at)],
    ["Pays only for", appliesToText(operation.applies_to)],
    ["Expires", kind === "grant" && (when(operation.expires_at) ?? "never")],
    ["Priority", operation.priority?.toString()],
  ];
}

/**
 * @param {Payment} payment
 * @param {Report} report
 * @returns {Review}
 */
function reviewOf(payment, report) {
  const { account, key, metadata } = payment.operation;
  const [verb, done] = payment.kind === "refund" ? ["Refund", "Refunded"] : ["Add", "Added"];
  const review = {
    changesOnFailure: true,
    verb: `${verb} ${sumOf(payment)}`,
    summary: [
      h("p", { class: "sum" }, `+${sumOf(payment)}`),
      facts([["To", account], ...termsOf(payment), ["Note", metadata?.note]]),
    ],
    async send() {
      // A receiver in another partition can turn its leg down, so less may have moved than was asked for.
      const { amount, rejected = [] } = await send(payment);
      const refusals = rejected.map((leg) => ` ${leg.to} gave nothing back: ${leg.code}.`);
      await report(`${done} ${moneyWithCurrency(amount, payment.locale)}.${refusals.join("")}`);
    },
  };
  if (unconfirmed.get(account)?.operation.key !== key) return review;

  const doubt = `A ${nameOf(payment)} was sent, and its outcome is not known.`;
  const warning = `${doubt} Sending it again is safe: it applies only once.`;
  return {
    ...review,
    fixed: true,
    verb: "Send again",
    summary: [...review.summary, h("p", { class: "warn" }, warning)],
    async withdraw() {
      const applied = await resolve(payment);
      await report(`The ${nameOf(payment)} ${applied ? "had already applied" : "is withdrawn"}.`);
    },
  };
}

/**
 * Opens an account's unconfirmed payment, to be sent again or withdrawn.
 * @param {Element} host
 * @param {Payment} payment
 * @param {Report} report
 */
export function unconfirmedDialog(host, payment, report) {
  openDialog(host, {
    title: `An unconfirmed ${payment.kind} for ${payment.operation.account}`,
    fields: [],
    review: () => reviewOf(unconfirmed.get(payment.operation.account) ?? payment, report),
  });
}

/**
 * Opens the form of a new payment. If the account has an unconfirmed one, that is shown in its place.
 * @param {Element} host
 * @param {Account} account
 * @param {object} form
 * @param {Payment["kind"]} form.kind
 * @param {string} form.title
 * @param {Child[]} form.fields
 * @param {() => object} form.read Gives the operation's type, its amount and its other terms.
 * @param {Report} form.report
 */
export function paymentDialog(host, { id, currency, scale, timezone }, { kind, title, fields, read, report }) {
  const earlier = unconfirmed.get(id);
  if (earlier) return unconfirmedDialog(host, earlier, report);
  const note = field("Note, if any", textInput("note", "", { maxlength: 200 }), (text) => text || undefined);

  /** @returns {Payment} What is typed, under a new key. */
  function typed() {
    const terms = /** @type {Payment["operation"]} */ (read());
    const text = note.read();
    const metadata = { source: "dashboard", ...(text && { note: text }) };
    const operation = { ...terms, account: id, key: `${kind}-${newKey()}`, metadata };
    return { kind, operation, locale: { currency, scale, timezone } };
  }
  openDialog(host, {
    title,
    fields: [...fields, note.element],
    review: () => reviewOf(unconfirmed.get(id) ?? typed(), report),
  });
}
