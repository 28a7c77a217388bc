// What an admin key can do to an account.

import { getAccount, Problem, send } from "./api.js";
import { creditDialog } from "./credit.js";
import { changeText, settingName } from "./describe.js";
import { openDialog } from "./dialog.js";
import { button, h, show } from "./dom.js";
import { settingsFields } from "./editors.js";
import { facts } from "./parts.js";
import { now, SECOND } from "./time.js";

/** @import {Account, SettingName} from "../types.js" */
/** @typedef {(text: string) => Promise<void>} Report Tells the user what a write has done. */

/** A busy account changes at once, and a message must stay long enough to be read. */
const READING_TIME = 2 * SECOND;

const FREEZE = /** @type {const} */ ({
  verb: "Freeze",
  next: "frozen",
  effect:
    "New spending will be refused at once, here and on the budgets under it. " +
    "Credits, refunds and captures of open holds still go through.",
});
const UNFREEZE = /** @type {const} */ ({
  verb: "Unfreeze",
  next: "active",
  effect: "Spending will be accepted again at once.",
});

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
    reported = { version: current().version, at: now() };
    show(outcome, text);
  }

  const edit = button("Settings", () => settingsDialog(element, current(), report), { id: "edit" });
  const freeze = button("Freeze", () => freezeDialog(element, current(), report), { id: "freeze" });
  const grant = button("Give a grant", () => creditDialog(element, current(), "grant", report), { id: "grant" });
  const topUp = button("Top up", () => creditDialog(element, current(), "top-up", report), {
    id: "top-up",
    class: "primary",
  });
  const element = h("div", { class: "tools" }, outcome, edit, freeze, grant, topUp);

  return {
    element,
    /** @param {boolean} admin */
    refresh(admin) {
      const { status, kind, shards, posting, version } = current();
      const readOnly = !admin || status === "closed";
      edit.hidden = readOnly;
      freeze.hidden = readOnly;
      topUp.hidden = readOnly || kind === "unfunded";
      grant.hidden = readOnly || kind !== "standard" || Boolean(shards || posting);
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
  const { verb, next, effect } = status === "frozen" ? UNFREEZE : FREEZE;
  openDialog(host, {
    title: `${verb} ${id}?`,
    fields: [],
    review: () => ({
      verb,
      summary: [h("p", { class: "muted" }, effect)],
      async send() {
        await send("patch", "/v1/accounts/{id}", { id, body: { status: next } });
        await report(`The account is ${next}.`);
      },
    }),
  });
}

/**
 * @param {Element} host
 * @param {Account} account As it was when the form opened. The change is refused if its settings have changed since.
 * @param {Report} report
 */
function settingsDialog(host, account, report) {
  const settings = settingsFields(account, () => account);

  function review() {
    const edited = settings.edited();
    const names = /** @type {SettingName[]} */ (Object.keys(edited));
    if (!names.length) throw new Error("Nothing is changed.");
    /** @param {SettingName} name */
    const change = (name) => changeText(name, { from: account[name], to: edited[name] }, settings.locale());
    return {
      verb: "Save",
      summary: [facts(names.map((name) => [settingName(name), change(name)]))],
      async send() {
        const body = { ...edited, settings_version: account.settings_version };
        await send("patch", "/v1/accounts/{id}", { id: account.id, body }).catch(explainConflict);
        await report("The settings are saved.");
      },
    };
  }
  openDialog(host, { title: `Settings of ${account.id}`, fields: settings.elements, review });
}

/** @param {Problem} problem */
function explainConflict(problem) {
  if (problem.code !== "settings_changed") throw problem;
  throw new Problem("the settings have changed since this form opened; cancel, and open it again", problem);
}
