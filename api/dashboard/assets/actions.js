// What an admin key can do to an account.

import { accountPath, get, send } from "./api.js";
import { creditDialog } from "./credit.js";
import { changeText, settingName } from "./describe.js";
import { openDialog } from "./dialog.js";
import { button, h, show } from "./dom.js";
import { settingsFields } from "./editors.js";
import { facts } from "./parts.js";
import { SECOND, now } from "./time.js";

/** @import {Problem} from "./api.js" */
/** @import {Account} from "./types.js" */
/** @typedef {(text: string) => Promise<void>} Report */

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
    await get(accountPath(current().id)).then(changed, () => {});
    reported = { version: current().version, at: now() };
    show(outcome, text);
  }

  const edit = button("Settings", () => settingsDialog(element, current(), report), { id: "edit" });
  const freeze = button("Freeze", () => freezeDialog(element, current(), report), { id: "freeze" });
  const grant = button("Give a grant", () => creditDialog(element, current(), true, report), { id: "grant" });
  const topUp = button("Top up", () => creditDialog(element, current(), false, report), { id: "top-up", class: "primary" });
  const element = h("div", { class: "tools" }, outcome, edit, freeze, grant, topUp);

  return {
    element,
    /** @param {boolean} admin */
    refresh(admin) {
      const { status, kind, unfunded, shards, posting, version } = current();
      edit.hidden = freeze.hidden = !admin || status === "closed";
      topUp.hidden = edit.hidden || Boolean(unfunded);
      grant.hidden = topUp.hidden || kind !== "standard" || Boolean(shards || posting);
      show(freeze, status === "frozen" ? "Unfreeze" : "Freeze");
      if (version !== reported.version && now() - reported.at > READING_TIME) show(outcome);
    },
  };
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {Report} report
 */
function freezeDialog(host, { id, status }, report) {
  const [verb, next, effect] = status === "frozen"
    ? ["Unfreeze", "active", "Spending will be accepted again at once."]
    : ["Freeze", "frozen", "New spending will be refused at once, here and on the budgets under it. Credits, refunds and captures of open holds still go through."];
  openDialog(host, `${verb} ${id}?`, [], () => ({
    verb,
    summary: [h("p", { class: "muted" }, effect)],
    send: () => send("PATCH", accountPath(id), { status: next }).then(() => report(`The account is ${next}.`)),
  }));
}

/**
 * @param {Element} host
 * @param {Account} account As it was when the form opened. The change is refused if its settings have changed since.
 * @param {Report} report
 */
function settingsDialog(host, account, report) {
  const settings = settingsFields(account, () => account);
  openDialog(host, `Settings of ${account.id}`, settings.elements, () => {
    const edited = settings.edited();
    if (!edited.length) throw new Error("Nothing is changed.");
    return {
      verb: "Save",
      summary: [facts(edited.map(([name, to]) => [settingName(name), changeText(name, { from: account[/** @type {keyof Account} */ (name)], to }, settings.terms())]))],
      async send() {
        await send("PATCH", accountPath(account.id), { ...Object.fromEntries(edited), settings_version: account.settings_version }).catch((/** @type {Problem} */ problem) => {
          throw problem.code === "settings_changed" ? new Error("The settings have changed since this form opened. Cancel, and open it again.") : problem;
        });
        await report("The settings are saved.");
      },
    };
  });
}
