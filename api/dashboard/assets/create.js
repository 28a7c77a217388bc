import { accountAddress } from "./address.js";
import { getAccount, send } from "./api.js";
import { settingName, settingText } from "./describe.js";
import { openDialog } from "./dialog.js";
import { settingsFields } from "./editors.js";
import { amountField, choice, countField, field, fieldRow, textInput } from "./field.js";
import { defaultScale, moneyWithCurrency } from "./money.js";
import { facts } from "./parts.js";

/** @import {Review} from "./dialog.js" */
/** @import {Account, NewAccount} from "../types.js" */

/** @type {Record<Account["kind"], string>} */
const KINDS = { standard: "Standard", unfunded: "Unfunded budget", suspense: "Suspense register" };

/** @param {string} text */
function checkID(text) {
  if (!/^[A-Za-z0-9][\w.:@~-]{0,127}$/.test(text)) {
    throw new Error("Use 1 to 128 letters, digits and . _ : @ ~ -, starting with a letter or digit.");
  }
  return text;
}

/** @param {Element} host */
export function createDialog(host) {
  const id = field("Id", textInput("new-id"), checkID, "A budget's id starts with its wallet's, then ~.");
  const parent = field("Spends from, if a budget", textInput("new-parent"), (text) =>
    text ? checkID(text) : undefined,
  );
  const currency = field("Currency", textInput("new-currency"), (text) => text.toUpperCase() || "XXX");
  const scale = countField("new-scale", "Decimal places", { value: 2, most: 9 });
  const kind = field("Kind", choice("new-kind", KINDS), (text) => /** @type {Account["kind"]} */ (text));
  const unit = () => ({ currency: currency.read(), scale: scale.read() ?? defaultScale(currency.read()) });
  const settings = settingsFields({}, unit);
  const opening = amountField("new-balance", "Opening balance", {
    locale: settings.locale,
    least: -Number.MAX_SAFE_INTEGER,
  });

  // The decimal places follow the currency until they are typed.
  let scaleTyped = false;
  scale.input.addEventListener("input", () => {
    scaleTyped = true;
  });
  currency.input.addEventListener("input", () => {
    if (!scaleTyped) scale.input.value = String(defaultScale(currency.read()));
  });

  // A budget takes its parent's money and time zone. If there is no such parent, the server will say so.
  let parentShown = false;
  parent.input.addEventListener("change", async () => {
    const account = await getAccount(parent.input.value.trim()).catch(() => undefined);
    if (!account?.id) return;
    currency.input.value = account.currency;
    scale.input.value = String(account.scale);
    settings.zone.input.value = account.timezone;
    parentShown = true;
  });

  /** @returns {Review} */
  function review() {
    const terms = {
      id: id.read(),
      parent: parent.read(),
      ...unit(),
      opening_balance: opening.read(),
      kind: kind.read(),
    };
    // The fields start empty, so no edit clears a setting with null. A zone that was typed over the parent's must be
    // sent even if it is UTC, with which the field started.
    const edited = /** @type {Partial<NewAccount>} */ (settings.edited());
    if (parentShown) edited.timezone = settings.zone.read();
    /** @type {[string, string][]} */
    const described = Object.entries(edited).map(([name, value]) => [
      settingName(name),
      settingText(name, value, settings.locale()),
    ]);
    return {
      verb: "Create",
      summary: [
        facts([
          ["Id", terms.id],
          ["Kind", KINDS[terms.kind]],
          ["Spends from", terms.parent],
          ["Opening balance", moneyWithCurrency(terms.opening_balance ?? 0, terms)],
          ...described,
        ]),
      ],
      // The same request again is harmless, so a lost reply needs no care.
      async send() {
        await send("post", "/v1/accounts", { body: { ...terms, ...edited } });
        location.hash = accountAddress(terms.id);
      },
    };
  }
  openDialog(host, {
    title: "New account",
    fields: [fieldRow(id, parent), fieldRow(currency, scale), fieldRow(opening, kind), ...settings.elements],
    review,
  });
}
