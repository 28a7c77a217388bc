import { accountPath, get, send } from "./api.js";
import { settingName, settingText } from "./describe.js";
import { openDialog } from "./dialog.js";
import { settingsFields } from "./editors.js";
import { amountField, choice, countField, field, fieldRow, textInput } from "./field.js";
import { priced } from "./money.js";
import { facts } from "./parts.js";
import { accountAddress } from "./place.js";

/** @import {Account} from "./types.js" */

/** @type {Record<string, string>} */
const KINDS = { standard: "Standard", unfunded: "Unfunded budget", suspense: "Suspense register" };

/** @param {string} text */
function checkID(text) {
  if (!/^[A-Za-z0-9][\w.:@~-]{0,127}$/.test(text)) throw new Error("Use 1 to 128 letters, digits and . _ : @ ~ -, starting with a letter or digit.");
  return text;
}

/** @param {Element} host */
export function createDialog(host) {
  const id = field("Id", textInput("new-id"), checkID, "A budget's id starts with its wallet's, then ~.");
  const parent = field("Spends from, if a budget", textInput("new-parent"), (text) => (text ? checkID(text) : undefined));
  const currency = field("Currency", textInput("new-currency"), (text) => text.toUpperCase() || "XXX");
  const scale = countField("new-scale", "Decimal places", 2, 9);
  const kind = field("Kind", choice("new-kind", KINDS), String);
  const unit = () => ({ currency: currency.read(), scale: scale.read() ?? 2 });
  const settings = settingsFields({}, unit);
  const opening = amountField("new-balance", "Opening balance", undefined, settings.terms, -Number.MAX_SAFE_INTEGER);

  // A budget counts in its parent's money. If there is no such parent, the server will say so.
  parent.input.addEventListener("change", () => get(accountPath(parent.input.value.trim())).then((/** @type {Account} */ account) => {
    currency.input.value = account.currency;
    scale.input.value = String(account.scale);
  }, () => {}));

  openDialog(host, "New account", [fieldRow(id, parent), fieldRow(currency, scale), fieldRow(opening, kind), ...settings.elements], () => {
    const terms = { id: id.read(), parent: parent.read(), ...unit(), opening_balance: opening.read(), kind: kind.read() };
    const edited = settings.edited();
    return {
      verb: "Create",
      summary: [facts([
        ["Id", terms.id],
        ["Kind", KINDS[terms.kind]],
        ["Spends from", terms.parent],
        ["Opening balance", priced(terms.opening_balance ?? 0, terms)],
        ...edited.map(([name, value]) => /** @type {[string, string]} */ ([settingName(name), settingText(name, value, settings.terms())])),
      ])],
      // The same request again is harmless, so a lost reply needs no care.
      async send() {
        await send("POST", "v1/accounts", { ...terms, ...Object.fromEntries(edited) });
        location.hash = accountAddress(terms.id);
      },
    };
  });
}
