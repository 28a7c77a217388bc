// The forms that change an account's settings. Each change names the settings that its form was opened on, so it
// cannot undo one that someone has made since.

import { codeOf, getAccount, service } from "./api.js";
import { changeText, settingName, settingText } from "./describe.js";
import { Explained, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { settingsFields } from "./editors.js";
import { facts } from "./parts.js";
import { planOutlook } from "./plan.js";

/** @import {Report} from "./actions.js" */
/** @import {Account, AccountChange, SettingName} from "../types.js" */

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

/** @param {AccountChange} change */
const namesIn = (change) => /** @type {SettingName[]} */ (Object.keys(change));

/**
 * A change of the allowance can leave its terms as they read before, and only say when they count.
 * @param {AccountChange} change
 * @param {Account} before
 * @param {Account} after
 */
function hasCounted({ allowance }, before, after) {
  if (allowance?.apply === "restart") return after.allowance?.anchor !== before.allowance?.anchor;
  return allowance?.apply !== "now" || !after.allowance?.running;
}

/**
 * @param {Account} opened The account as it was when the form opened.
 * @param {AccountChange} change
 */
async function save(opened, change) {
  try {
    await service().changeAccount(opened.id, { ...change, settings_version: opened.settings_version });
  } catch (error) {
    if (codeOf(error) !== "settings_changed") throw error;
    // If a reply was lost, the newer change is this very one.
    const present = await getAccount(opened.id);
    /** @param {SettingName} name */
    const isSaved = (name) => settingText(name, present[name], present) === settingText(name, change[name], present);
    if (namesIn(change).every(isSaved) && hasCounted(change, opened, present)) return;
    throw new Explained("The settings have changed since this form opened. Cancel, and open it again.");
  }
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {Report} report
 */
export function freezeDialog(host, account, report) {
  const { verb, next, effect } = account.status === "frozen" ? UNFREEZE : FREEZE;
  openDialog(host, {
    title: `${verb} ${account.id}?`,
    fields: [],
    review: () => ({
      verb,
      summary: [h("p", { class: "muted" }, effect)],
      async send() {
        await save(account, { status: next });
        await report(`The account is ${next}.`);
      },
    }),
  });
}

/**
 * @param {Element} host
 * @param {Account} account
 * @param {Report} report
 */
export function settingsDialog(host, account, report) {
  const settings = settingsFields(account, () => account);

  async function review() {
    const edited = settings.edited();
    const names = namesIn(edited);
    if (!names.length) throw new Error("Nothing is changed.");
    /** @param {SettingName} name */
    const change = (name) => changeText(name, { from: account[name], to: edited[name] }, settings.locale(), account);
    const outlook = edited.allowance && (await planOutlook(account, edited));
    return {
      verb: "Save",
      summary: [facts(names.map((name) => [settingName(name), change(name)])), outlook],
      async send() {
        await save(account, edited);
        await report("The settings are saved.");
      },
    };
  }
  openDialog(host, { title: `Settings of ${account.id}`, fields: settings.elements, review });
}
