// A form's fields for each setting. Each reads as the API takes it, or as null for none.

import { CAP_NAMES, hoursText } from "./describe.js";
import { button, h } from "./dom.js";
import { amountField, checkField, choice, countField, field, fieldRow, textInput, timeField } from "./field.js";
import { WEEKDAYS } from "./pacing.js";

/** @import {Field} from "./field.js" */
/** @import {Account, Hours, Terms, Unit} from "./types.js" */
/** @typedef {(account: Partial<Account>, terms: () => Terms) => Field<unknown>} Editor */

const SIGNED = -Number.MAX_SAFE_INTEGER;

/** @type {Editor} */
function caps({ caps = [] }, terms) {
  const rows = Object.entries(CAP_NAMES).map(([period, name]) => {
    const cap = caps.find((each) => each.period === period);
    return { period, amount: amountField(`cap-${period}`, `${name} cap`, cap?.amount, terms), paced: checkField(`cap-${period}-paced`, "Paced", cap?.paced) };
  });
  for (const { amount, paced } of rows) amount.element.append(paced.element);
  return {
    element: fieldRow(...rows.map((row) => row.amount)),
    read: () => rows.map(({ period, amount, paced }) => ({ period, amount: amount.read(), paced: paced.read() })).filter((cap) => cap.amount),
  };
}

/**
 * @param {string} line Such as mon-fri,sun 09:00-17:00.
 * @returns {Hours}
 */
export function parseHours(line) {
  const [, days, from, to] = /^([a-z,\s-]*)(\d\d:\d\d)\s*-\s*(\d\d:\d\d)$/.exec(line.trim().toLowerCase()) ?? [];
  const spans = (days ?? "").split(/[,\s]+/).filter(Boolean).map((span) => span.split("-").map((day) => WEEKDAYS.indexOf(day)));
  if (!from || spans.some((span) => span.length > 2 || span.includes(-1))) throw new Error(`“${line.trim()}” is not like mon-fri 09:00-17:00.`);
  const named = WEEKDAYS.filter((_, day) => spans.some(([first, last = first]) => (day - first + 7) % 7 <= (last - first + 7) % 7));
  return { days: named.length ? named : undefined, from, to };
}

/** @type {Editor} */
function schedule({ schedule }, terms) {
  const [start, end] = [timeField("starts-at", "Starts", schedule?.starts_at, terms), timeField("ends-at", "Ends", schedule?.ends_at, terms)];
  const hours = field("Hours", h("textarea", { id: "hours", rows: 2 }, schedule?.hours?.map(hoursText).join("\n")),
    (text) => (text ? text.split(/\s*\n\s*/).map(parseHours) : undefined), "A line for each stretch, like mon-fri 09:00-17:00. With none it is always open.");
  const paced = checkField("schedule-paced", "Spread the funds evenly until the end", schedule?.paced);
  return {
    element: h("div", { class: "form" }, fieldRow(start, end), hours.element, paced.element),
    read() {
      const value = { starts_at: start.read(), ends_at: end.read(), hours: hours.read(), paced: paced.read() };
      return Object.values(value).some(Boolean) ? value : null;
    },
  };
}

/** @type {Editor} */
function allowance({ allowance }, terms) {
  const amount = amountField("allowance", "Amount", allowance?.amount, terms);
  const every = field("Every", textInput("allowance-every", allowance?.every ?? "month"), String, "day, week, month, year, or like 12h.");
  const rollover = amountField("rollover", "Most that rolls over", allowance?.rollover_max || undefined, terms, 0);
  const priority = countField("allowance-priority", "Priority", allowance?.priority ?? 50, 100);
  return {
    element: fieldRow(amount, every, rollover, priority),
    read: () => (amount.read() ? { amount: amount.read(), every: every.read(), rollover_max: rollover.read() ?? 0, priority: priority.read() } : null),
  };
}

/** @type {Editor} */
function lowAvailable({ low_available: low }, terms) {
  const amount = amountField("low-available", "Available below", low?.amount, terms, SIGNED);
  const cooldown = field("At most once in", textInput("cooldown", low?.cooldown ?? "10m"), (text) => text || undefined);
  return { element: fieldRow(amount, cooldown), read: () => (amount.read() === undefined ? null : { amount: amount.read(), cooldown: cooldown.read() }) };
}

/** @type {Editor} */
function posting({ posting }) {
  const to = field("To the account", textInput("posting-to", posting?.to), String);
  const every = field("Every", textInput("posting-every", posting?.every ?? "1h"), String);
  const mode = field("As", choice("posting-mode", { summary: "One entry a period", each: "An entry for each" }, posting?.mode), String);
  return { element: fieldRow(to, every, mode), read: () => (to.read() ? { to: to.read(), every: every.read(), mode: mode.read() } : null) };
}

/** @type {Editor} */
function metadata({ metadata = {} }) {
  /** @type {(() => [string, string])[]} */
  const pairs = [];
  const rows = h("div", { class: "form" });
  function add(name = "", value = "") {
    const earlier = [...pairs];
    const key = field("Name", textInput(`metadata-name-${pairs.length}`, name), (_, input) => {
      if (input.value && earlier.some((pair) => pair()[0] === input.value)) throw new Error("This name is given twice.");
      return input.value;
    });
    // A field would change some values, such as their line ends, so an untouched one is kept as it came.
    const area = h("textarea", { id: `metadata-value-${pairs.length}`, rows: 1 }, value);
    const shown = area.value;
    const text = field("Value", area, () => (area.value === shown ? value : area.value));
    pairs.push(() => [key.read(), text.read()]);
    rows.append(fieldRow(key, text));
  }
  for (const pair of Object.entries(metadata)) add(...pair);
  add();
  return {
    element: h("div", { class: "form" }, rows, h("div", { class: "tools" }, h("small", { class: "muted" }, "Clear a name to remove its pair."), button("Add a pair", () => add()))),
    read: () => Object.fromEntries(pairs.map((pair) => pair()).filter(([name]) => name)),
  };
}

/** @type {Record<string, Record<string, Editor>>} The form's sections, and the settings in each. */
const SECTIONS = {
  Limits: {
    caps,
    overdraft: (account, terms) => amountField("overdraft", "Overdraft", account.overdraft || undefined, terms, 0),
    rate_limit: (account) => countField("rate-limit", "Operations per second", account.rate_limit, Number.MAX_SAFE_INTEGER),
  },
  Schedule: { schedule },
  Allowance: { allowance },
  "Alerts when low": {
    low_balance: (account, terms) => amountField("low-balance", "Balance below", account.low_balance, terms, SIGNED),
    low_available: lowAvailable,
  },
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

/**
 * @param {Partial<Account>} account What the fields start with.
 * @param {() => Unit} unit
 */
export function settingsFields(account, unit) {
  const zone = field("Time zone", textInput("timezone", account.timezone ?? "UTC", { list: "zones" }), checkZone);
  zone.element.append(h("datalist", { id: "zones" }, ...Intl.supportedValuesOf("timeZone").map((value) => h("option", { value }))));
  const terms = () => ({ ...unit(), timezone: zone.read() });
  /** @type {Record<string, Field<unknown>>} */
  const fields = account.shards ? {} : { timezone: zone };
  const sections = Object.entries(account.shards ? { Metadata: SECTIONS.Metadata } : SECTIONS).map(([title, editors]) => {
    for (const [name, editor] of Object.entries(editors)) fields[name] = editor(account, terms);
    const names = Object.keys(editors);
    const inUse = names.some((name) => account[/** @type {keyof Account} */ (name)]);
    return h("details", { open: inUse }, h("summary", {}, title), h("div", { class: "form" }, ...names.map((name) => fields[name].element)));
  });
  const read = () => Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, each.read() ?? null]));
  const initial = read();
  return {
    elements: [fields.timezone?.element, h("div", {}, ...sections)],
    terms,
    /** Only what was edited is sent, so a form cannot undo what it does not show. */
    edited: () => Object.entries(read()).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(initial[name])),
  };
}
