// Top-ups and grants. The browser stores a credit with its key from before it is sent until its outcome is known, for
// all of its tabs. Until then the dialog can only resend that key or void it, so a lost reply never pays twice.

import { Problem, send } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { countField, field, fieldRow, textInput, timeField } from "./field.js";
import { currency, moneyWithCurrency, parseAmount } from "./money.js";
import { facts } from "./parts.js";
import { formatMinute } from "./time.js";

/** @import {Report} from "./actions.js" */
/** @import {Review} from "./dialog.js" */
/** @import {Account} from "../types.js" */
/** @typedef {"top-up" | "grant"} CreditKind */
/** @typedef {{key: string, amount: number, expires_at?: string, priority?: number, note?: string}} Credit */

const DEFAULT_PRIORITY = 50;

/**
 * One origin may serve several ledgers, each under a path of its own.
 * @param {string} id
 */
const storageKey = (id) => `hotledger.credit ${location.pathname} ${id}`;

/** Each account's credit whose outcome is not known, if it has one. */
const unconfirmed = {
  /** @type {(id: string) => Credit | null} */
  get: (id) => JSON.parse(localStorage.getItem(storageKey(id)) ?? "null"),
  /** @type {(id: string, credit: Credit) => void} */
  set: (id, credit) => localStorage.setItem(storageKey(id), JSON.stringify(credit)),
  /** @type {(id: string, credit: Credit) => void} */
  forget(id, credit) {
    // Another tab may have settled this credit and sent a new one.
    if (unconfirmed.get(id)?.key === credit.key) localStorage.removeItem(storageKey(id));
  },
};

/** @type {(credit: Credit) => CreditKind} */
const kindOf = (credit) => (credit.priority === undefined ? "top-up" : "grant");

/**
 * Keys that grow with time keep the index of operations compact.
 * @param {string} prefix
 */
function newKey(prefix) {
  const random = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36));
  return [prefix, Date.now(), ...random].join("-");
}

/** @param {unknown} cause */
const notConfirmed = (cause) => new Error(`Not confirmed: ${/** @type {Error} */ (cause).message}.`);

/**
 * Sends a credit, for the first time or again. It returns only if the credit has applied.
 * @param {string} id
 * @param {Credit} credit
 */
async function sendCredit(id, credit) {
  const earlier = unconfirmed.get(id);
  if (earlier && earlier.key !== credit.key) {
    throw new Error(`Not sent: a ${kindOf(earlier)} from another tab must be confirmed first.`);
  }
  unconfirmed.set(id, credit);
  try {
    await postCredit(id, credit);
  } catch (error) {
    if (!(error instanceof Problem && error.refused)) throw notConfirmed(error);
    // A refusal says nothing about an earlier attempt, which may still be on its way.
    const applied = earlier !== null && (await voidCredit(id, credit));
    if (!applied) {
      unconfirmed.forget(id, credit);
      throw new Error(`Not applied: ${error.message}.`);
    }
  }
  unconfirmed.forget(id, credit);
}

/**
 * @param {string} id
 * @param {Credit} credit
 */
async function postCredit(id, { key, note, ...terms }) {
  const metadata = { source: "dashboard", ...(note && { note }) };
  const result = await send("post", "/v1/accounts/{id}/credits", { id, key, body: { ...terms, metadata } });
  if (result.account !== id || result.key !== key) throw new Problem("the reply belongs to another request");
}

/**
 * Ends the doubt about a credit by voiding its key.
 * @param {string} id
 * @param {Credit} credit
 * @returns {Promise<boolean>} Whether it had applied. If not, it never will.
 */
async function voidCredit(id, credit) {
  let applied = false;
  try {
    const result = await send("post", "/v1/accounts/{id}/voids", {
      id,
      key: newKey("void"),
      body: { ref: credit.key },
    });
    if (result.account !== id || result.ref !== credit.key) throw new Problem("the reply belongs to another request");
  } catch (error) {
    applied = error instanceof Problem && error.code === "already_applied";
    if (!applied) throw notConfirmed(error);
  }
  unconfirmed.forget(id, credit);
  return applied;
}

/**
 * @param {Account} account
 * @param {CreditKind} kind
 */
function creditFields(account, kind) {
  const amountInput = textInput("amount", "", { inputmode: "decimal" });
  const amount = field(`Amount ${currency(account)}`, amountInput, (text) => parseAmount(text, account.scale));
  const expiry = timeField("expires-at", "Expires, if ever", { locale: () => account });
  const priority = countField("priority", "Priority", {
    value: DEFAULT_PRIORITY,
    most: 100,
    hint: "The lowest is spent first.",
  });
  const note = field("Note, if any", textInput("note", "", { maxlength: 200 }), (text) => text || undefined);
  return {
    elements: [amount.element, kind === "grant" && fieldRow(expiry, priority), note.element],
    /** @returns {Credit} What is typed, under a new key. */
    read() {
      const credit = { key: newKey(kind), amount: amount.read(), note: note.read() };
      if (kind === "top-up") return credit;
      return { ...credit, expires_at: expiry.read(), priority: priority.read() ?? DEFAULT_PRIORITY };
    },
  };
}

/**
 * @param {Account} account
 * @param {Credit} credit
 * @param {Report} report
 * @returns {Review}
 */
function reviewOf(account, credit, report) {
  const { id, timezone } = account;
  const kind = kindOf(credit);
  const sum = moneyWithCurrency(credit.amount, account);
  const expiry = credit.expires_at ? `${formatMinute(credit.expires_at, timezone)} ${timezone}` : "never";
  const review = {
    verb: `Add ${sum}`,
    summary: [
      h("p", { class: "sum" }, `+${sum}`),
      facts([
        ["To", id],
        ["Expires", kind === "grant" && expiry],
        ["Priority", credit.priority?.toString()],
        ["Note", credit.note],
      ]),
    ],
    async send() {
      await sendCredit(id, credit);
      await report(`Added ${sum}.`);
    },
  };
  if (unconfirmed.get(id)?.key !== credit.key) return review;

  const doubt = `A ${kind} of ${sum} was sent, and its outcome is not known.`;
  const warning = `${doubt} Sending it again is safe: it applies only once.`;
  return {
    ...review,
    fixed: true,
    verb: "Send again",
    summary: [...review.summary, h("p", { class: "warn" }, warning)],
    async withdraw() {
      const applied = await voidCredit(id, credit);
      await report(applied ? `The ${kind} of ${sum} had already applied.` : `The ${kind} of ${sum} is withdrawn.`);
    },
  };
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {CreditKind} kind An unconfirmed credit of either kind is shown in its place.
 * @param {Report} report
 */
export function creditDialog(host, account, kind, report) {
  const { id } = account;
  const pending = unconfirmed.get(id);
  const fields = creditFields(account, kind);
  const shownKind = pending ? kindOf(pending) : kind;
  openDialog(host, {
    title: shownKind === "grant" ? `Give ${id} a grant` : `Top up ${id}`,
    fields: pending ? [] : fields.elements,
    review: () => reviewOf(account, unconfirmed.get(id) ?? pending ?? fields.read(), report),
  });
}
