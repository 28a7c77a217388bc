import { accountAddress } from "./address.js";
import { service } from "./api.js";
import { settingName, settingText } from "./describe.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { settingsFields } from "./editors.js";
import { amountField, choice, countField, field, fieldRow, textInput } from "./field.js";
import { defaultScale, moneyWithCurrency } from "./money.js";
import { findAccount, likelyParent } from "./parent.js";
import { facts } from "./parts.js";

/** @import {Review} from "./dialog.js" */
/** @import {Account, NewAccount} from "../types.js" */

/** @type {Record<Account["kind"], string>} */
const KINDS = { standard: "Standard", unfunded: "Unfunded budget", suspense: "Suspense register" };

const STANDS_ALONE = "It will spend from no other account, and cannot be made a budget later.";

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

  /** @type {Set<HTMLInputElement>} The form fills in other fields, but never one that has been typed in. */
  const typed = new Set();
  for (const { input } of [parent, currency, scale, settings.zone]) {
    input.addEventListener("input", () => typed.add(input));
  }
  /** @type {(input: HTMLInputElement, value: string | number) => void} */
  const suggest = (input, value) => {
    if (!typed.has(input)) input.value = String(value);
  };
  currency.input.addEventListener("input", () => suggest(scale.input, defaultScale(currency.read())));

  /** Offers the parent that the id suggests, and that parent's money and time zone. */
  async function followParent() {
    const named = id.input.value.trim();
    const likely = await likelyParent(named);
    if (named !== id.input.value.trim()) return;
    suggest(parent.input, likely);
    const account = await findAccount(parent.input.value.trim());
    // If there is no such parent, the service will say so.
    if (account?.id !== parent.input.value.trim()) return;
    suggest(currency.input, account.currency);
    suggest(scale.input, account.scale);
    suggest(settings.zone.input, account.timezone);
  }
  // The review asks again, and reports a failure.
  for (const { input } of [id, parent]) input.addEventListener("change", () => followParent().catch(() => {}));

  /** @returns {Promise<Review>} */
  async function review() {
    id.read();
    await followParent();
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
    if (terms.parent) edited.timezone = settings.zone.read();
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
        terms.id.includes("~") && !terms.parent && h("p", { class: "warn" }, STANDS_ALONE),
      ],
      // The same request again is harmless, so a lost reply needs no care.
      async send() {
        await service().createAccount({ ...terms, ...edited });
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
