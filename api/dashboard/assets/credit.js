// Top-ups and grants. A credit is remembered, across reloads, from before it is sent
// until its outcome is known. Until then the dialog can only resend the same key, so a
// lost reply never pays twice.

import { accountPath, send } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { countField, field, fieldRow, textInput, timeField } from "./field.js";
import { currency, parseAmount, priced } from "./money.js";
import { facts } from "./parts.js";
import { stamp } from "./time.js";

/** @import {Problem} from "./api.js" */
/** @import {Account} from "./types.js" */
/** @typedef {{amount: number, expires_at?: string, priority?: number, note?: string}} Credit */

/** @param {string} id */
const slot = (id) => `hotledger.top-up.${id}`;

/**
 * @param {string} id
 * @returns {Credit & {key: string} | null}
 */
const unsettled = (id) => JSON.parse(sessionStorage.getItem(slot(id)) ?? "null");

/** @param {Credit} credit */
const kindOf = (credit) => (credit.priority === undefined ? "top-up" : "grant");

/** @param {Credit} credit Keys that grow with time keep the index of operations compact. */
function newKey(credit) {
  const random = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36));
  return [kindOf(credit), Date.now(), ...random].join("-");
}

/**
 * @param {string} id
 * @param {Credit} credit
 */
async function sendOnce(id, credit) {
  const earlier = unsettled(id);
  const attempt = earlier ?? { ...credit, key: newKey(credit) };
  const { key, note, ...body } = attempt;
  sessionStorage.setItem(slot(id), JSON.stringify(attempt));
  try {
    await send("POST", `${accountPath(id)}/credits`, { ...body, metadata: { source: "dashboard", note } }, { "Idempotency-Key": key, "Hotledger-Ack": "database" });
    sessionStorage.removeItem(slot(id));
  } catch (error) {
    const { code, message } = /** @type {Problem} */ (error);
    // These say nothing about an earlier attempt; the ledger's own refusals do.
    const unjudged = ["unavailable", "unauthorized", "forbidden"].includes(code);
    if (code && code !== "outcome_unknown" && !(earlier && unjudged)) sessionStorage.removeItem(slot(id));
    throw new Error(`${unsettled(id) ? "Not confirmed" : "Not applied"}: ${message}.`);
  }
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {boolean} grant Whether to give a grant, and not a top-up.
 * @param {(text: string) => Promise<void>} report
 */
export function creditDialog(host, account, grant, report) {
  const { id, scale, timezone } = account;
  const amount = field(`Amount ${currency(account)}`, textInput("amount", "", { inputmode: "decimal" }), (text) => parseAmount(text, scale));
  const expiry = timeField("expires-at", "Expires, if ever", undefined, () => account);
  const priority = countField("priority", "Priority", 50, 100, "The lowest is spent first.");
  const note = field("Note, if any", textInput("note", "", { maxlength: 200 }), (text) => text || undefined);
  /** @returns {Credit} */
  const typed = () => ({ amount: amount.read(), ...(grant && { expires_at: expiry.read(), priority: priority.read() ?? 50 }), note: note.read() });

  const pending = unsettled(id);
  const title = (pending ? kindOf(pending) === "grant" : grant) ? `Give ${id} a grant` : `Top up ${id}`;
  openDialog(host, title, pending ? [] : [amount.element, grant && fieldRow(expiry, priority), note.element], () => {
    const earlier = unsettled(id);
    const credit = earlier ?? pending ?? typed();
    const sum = priced(credit.amount, account);
    return {
      fixed: earlier !== null,
      verb: earlier ? "Send again" : `Add ${sum}`,
      summary: [
        h("p", { class: "sum" }, `+${sum}`),
        facts([
          ["To", id],
          ["Expires", kindOf(credit) === "grant" && (credit.expires_at ? `${stamp(credit.expires_at, timezone).slice(0, 16)} ${timezone}` : "never")],
          ["Priority", credit.priority?.toString()],
          ["Note", credit.note],
        ]),
        earlier && h("p", { class: "warn" }, `A ${kindOf(credit)} of ${sum} was sent, and its outcome is not known. Sending it again is safe: it applies only once.`),
      ],
      send: () => sendOnce(id, credit).then(() => report(`Added ${sum}.`)),
    };
  });
}
