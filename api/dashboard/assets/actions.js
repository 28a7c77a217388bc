// The buttons at the head of an account's page. Each shows only to a key that may use it.

import { getAccount } from "./api.js";
import { caller } from "./caller.js";
import { grantDialog, topUpDialog } from "./credit.js";
import { button, h, show } from "./dom.js";
import { unconfirmedDialog } from "./payment.js";
import { freezeDialog, settingsDialog } from "./settings.js";
import { realNow, SECOND } from "./time.js";
import { unconfirmed } from "./unconfirmed.js";

/** @import {Account} from "../types.js" */
/** @typedef {(text: string) => Promise<void>} Report Tells the user what a write has done. */

/** A busy account changes at once, and a message must stay long enough to be read. */
const READING_TIME = 2 * SECOND;

/**
 * @param {() => Account} current
 * @param {(account: Account) => void} changed
 */
export function actions(current, changed) {
  const outcome = h("span", { id: "outcome", class: "good", role: "status" });
  let reported = { version: 0, at: 0 };

  /** @type {Report} The message is about the account as it is now, and goes when that changes. */
  async function report(text) {
    await getAccount(current().id).then(changed, () => {});
    reported = { version: current().version, at: realNow() };
    show(outcome, text);
  }

  function openUnconfirmed() {
    const payment = unconfirmed.get(current().id);
    if (payment) unconfirmedDialog(element, payment, report);
  }

  const settle = button("Settle what is unconfirmed", openUnconfirmed, { id: "settle", class: "warn" });
  const edit = button("Settings", () => settingsDialog(element, current(), report), { id: "edit" });
  const freeze = button("Freeze", () => freezeDialog(element, current(), report), { id: "freeze" });
  const grant = button("Give a grant", () => grantDialog(element, current(), report), { id: "grant" });
  const topUp = button("Top up", () => topUpDialog(element, current(), report), { id: "top-up", class: "primary" });
  const element = h("div", { class: "tools" }, outcome, settle, edit, freeze, grant, topUp);

  function refresh() {
    const { id, status, kind, shards, posting, version } = current();
    const mayChange = caller.isAdmin() && status !== "closed";
    const mayCredit = caller.maySend("credit") && status !== "closed";
    settle.hidden = !unconfirmed.get(id);
    edit.hidden = !mayChange;
    freeze.hidden = !mayChange;
    topUp.hidden = !mayCredit || kind === "unfunded";
    grant.hidden = !mayCredit || kind !== "standard" || Boolean(shards || posting);
    show(freeze, status === "frozen" ? "Unfreeze" : "Freeze");
    if (version !== reported.version && realNow() - reported.at > READING_TIME) show(outcome);
  }
  return { element, refresh };
}
