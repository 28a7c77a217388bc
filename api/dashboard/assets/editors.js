// A form's fields for each setting. Each reads as the API takes it, or as null for none.

import { CAP_NAMES, hoursText } from "./describe.js";
import { button, h } from "./dom.js";
import { amountField, checkField, choice, countField, field, fieldRow, textInput, timeField } from "./field.js";
import { parseHours } from "./hours.js";

/** @import {Field} from "./field.js" */
/** @import {Account, AccountChange, Cap, Locale, Posting, SettingName, Unit} from "../types.js" */

/**
 * @template {SettingName} Name
 * @typedef {(account: Partial<Account>, locale: () => Locale) => Field<AccountChange[Name]>} Editor
 */

/** @type {Editor<"caps">} */
function caps({ caps = [] }, locale) {
  const periods = /** @type {Cap["period"][]} */ (Object.keys(CAP_NAMES));
  const rows = periods.map((period) => {
    const cap = caps.find((each) => each.period === period);
    const amount = amountField(`cap-${period}`, `${CAP_NAMES[period]} cap`, { value: cap?.amount, locale });
    const paced = checkField(`cap-${period}-paced`, "Paced", cap?.paced);
    amount.element.append(paced.element);
    return { period, amount, paced, anchor: cap?.anchor };
  });
  return {
    element: fieldRow(...rows.map((row) => row.amount)),
    read: () =>
      rows.flatMap((row) => {
        const amount = row.amount.read();
        return amount ? [{ period: row.period, amount, paced: row.paced.read(), anchor: row.anchor }] : [];
      }),
  };
}

/** @type {Editor<"schedule">} */
function schedule({ schedule }, locale) {
  const start = timeField("starts-at", "Starts", { value: schedule?.starts_at, locale });
  const end = timeField("ends-at", "Ends", { value: schedule?.ends_at, locale });
  const hours = field(
    "Hours",
    h("textarea", { id: "hours", rows: 2 }, schedule?.hours?.map(hoursText).join("\n")),
    (text) => (text ? text.split(/\s*\n\s*/).map(parseHours) : undefined),
    "A line for each stretch, like mon-fri 09:00-17:00. With none it is always open.",
  );
  const paced = checkField("schedule-paced", "Spread the funds evenly until the end", schedule?.paced);
  return {
    element: h("div", { class: "form" }, fieldRow(start, end), hours.element, paced.element),
    read() {
      const value = { starts_at: start.read(), ends_at: end.read(), hours: hours.read(), paced: paced.read() };
      return Object.values(value).some(Boolean) ? value : null;
    },
  };
}

const WHEN_IT_COUNTS = {
  next_period: "From the next period",
  now: "Now, in the running period",
  restart: "Now, with a whole new period",
};

/** @type {Editor<"allowance">} */
function allowance({ allowance }, locale) {
  const amount = amountField("allowance", "Amount", { value: allowance?.amount, locale });
  const everyInput = textInput("allowance-every", allowance?.every ?? "month");
  const every = field("Every", everyInput, String, "day, week, month, year, or like 12h.");
  const rollover = amountField("rollover", "Most that rolls over", {
    value: allowance?.rollover_max || undefined,
    locale,
    least: 0,
  });
  const priority = countField("allowance-priority", "Priority", { value: allowance?.priority ?? 50, most: 100 });
  const apply = field("A change counts", choice("allowance-apply", WHEN_IT_COUNTS), (text) =>
    allowance ? /** @type {keyof typeof WHEN_IT_COUNTS} */ (text) : undefined,
  );
  return {
    element: h("div", { class: "form" }, fieldRow(amount, every, rollover, priority), allowance && apply.element),
    read() {
      const units = amount.read();
      if (!units) return null;
      const terms = { amount: units, every: every.read(), rollover_max: rollover.read() ?? 0 };
      return { ...terms, priority: priority.read(), apply: apply.read() };
    },
  };
}

/** @type {Editor<"low_available">} */
function lowAvailable({ low_available: low }, locale) {
  const amount = amountField("low-available", "Available below", {
    value: low?.amount,
    locale,
    least: -Number.MAX_SAFE_INTEGER,
  });
  const cooldown = field("At most once in", textInput("cooldown", low?.cooldown ?? "10m"), (text) => text || undefined);
  return {
    element: fieldRow(amount, cooldown),
    read: () => (amount.read() === undefined ? null : { amount: amount.read(), cooldown: cooldown.read() }),
  };
}

/** @type {Editor<"posting">} */
function posting({ posting }) {
  const to = field("To the account", textInput("posting-to", posting?.to), String);
  const every = field("Every", textInput("posting-every", posting?.every ?? "1h"), String);
  const modes = choice("posting-mode", { summary: "One entry a period", each: "An entry for each" }, posting?.mode);
  const mode = field("As", modes, (text) => /** @type {Posting["mode"]} */ (text));
  return {
    element: fieldRow(to, every, mode),
    read: () => (to.read() ? { to: to.read(), every: every.read(), mode: mode.read() } : null),
  };
}

/** @type {Editor<"metadata">} */
function metadata({ metadata = {} }) {
  /** @type {{name: Field<string>, value: Field<string>}[]} */
  const pairs = [];
  const rows = h("div", { class: "form" });

  function addPair(initialName = "", initialValue = "") {
    const earlier = [...pairs];
    const name = field("Name", textInput(`metadata-name-${pairs.length}`, initialName), (_, input) => {
      const repeated = input.value && earlier.some((pair) => pair.name.read() === input.value);
      if (repeated) throw new Error("This name is given twice.");
      return input.value;
    });
    // A field would change some values, such as their line ends, so an untouched one is kept as it came.
    const area = h("textarea", { id: `metadata-value-${pairs.length}`, rows: 1 }, initialValue);
    const shown = area.value;
    const value = field("Value", area, () => (area.value === shown ? initialValue : area.value));
    pairs.push({ name, value });
    rows.append(fieldRow(name, value));
  }

  for (const [name, value] of Object.entries(metadata)) addPair(name, value);
  addPair();
  const hint = h("small", { class: "muted" }, "Clear a name to remove its pair.");
  const add = button("Add a pair", () => addPair());
  return {
    element: h("div", { class: "form" }, rows, h("div", { class: "tools" }, hint, add)),
    read() {
      const named = pairs.filter((pair) => pair.name.read());
      return Object.fromEntries(named.map((pair) => [pair.name.read(), pair.value.read()]));
    },
  };
}

/** @type {Editor<"overdraft">} */
function overdraft(account, locale) {
  return amountField("overdraft", "Overdraft", { value: account.overdraft || undefined, locale, least: 0 });
}

/** @type {Editor<"rate_limit">} */
function rateLimit(account) {
  return countField("rate-limit", "Operations per second", {
    value: account.rate_limit,
    most: Number.MAX_SAFE_INTEGER,
  });
}

/**
 * The form's sections, and the settings in each.
 * @type {Record<string, {[Name in SettingName]?: Editor<Name>}>}
 */
const SECTIONS = {
  Limits: { caps, overdraft, rate_limit: rateLimit },
  Schedule: { schedule },
  Allowance: { allowance },
  "Alerts when low": { low_available: lowAvailable },
  Posting: { posting },
  Metadata: { metadata },
};

/** @param {string} name */
function checkZone(name) {
  try {
    new Date().toLocaleString("en", { timeZone: name });
  } catch {
    throw new Error("Write an IANA zone, such as Europe/Berlin.");
  }
  return name;
}

/** @param {string} value */
function zoneField(value) {
  const zone = field("Time zone", textInput("timezone", value, { list: "zones" }), checkZone);
  const suggestions = Intl.supportedValuesOf("timeZone").map((name) => h("option", { value: name }));
  zone.element.append(h("datalist", { id: "zones" }, ...suggestions));
  return zone;
}

/**
 * @param {Partial<Account>} account What the fields start with.
 * @param {() => Unit} unit
 */
export function settingsFields(account, unit) {
  const zone = zoneField(account.timezone ?? "UTC");
  const locale = () => ({ ...unit(), timezone: zone.read() });

  // Of a split account, the form edits only the metadata.
  const shownSections = account.shards ? { Metadata: SECTIONS.Metadata } : SECTIONS;
  /** @type {Record<string, Field<unknown>>} */
  const fields = account.shards ? {} : { timezone: zone };
  const sections = Object.entries(shownSections).map(([title, editors]) => {
    for (const [name, editor] of Object.entries(editors)) fields[name] = editor(account, locale);
    const names = /** @type {SettingName[]} */ (Object.keys(editors));
    const inUse = names.some((name) => account[name]);
    const body = h("div", { class: "form" }, ...names.map((name) => fields[name].element));
    return h("details", { open: inUse }, h("summary", {}, title), body);
  });

  const read = () => Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, each.read() ?? null]));
  const initial = read();
  return {
    elements: [fields.timezone?.element, h("div", {}, ...sections)],
    locale,
    zone,
    /**
     * Only what was edited is sent, so a form cannot undo what it does not show.
     * @returns {AccountChange}
     */
    edited() {
      const all = Object.entries(read());
      return Object.fromEntries(all.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(initial[name])));
    },
  };
}
