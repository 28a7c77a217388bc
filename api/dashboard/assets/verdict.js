// Whether an account can spend, and if not why, in words.

import { getAccount } from "./api.js";
import { CAP_NAMES } from "./describe.js";
import { h } from "./dom.js";
import { available, moneyWithCurrency } from "./money.js";
import { accountLink, badge } from "./parts.js";
import { formatDue, formatMinute, now } from "./time.js";

/** @import {Account} from "../types.js" */

/**
 * @typedef {object} Verdict
 * @property {string} label
 * @property {string} tone
 * @property {Node | string} [reason] A sentence, unless all is well.
 * @property {string} [ends] When, or by what, the reason goes away.
 */

/**
 * Adds to each account the ancestor that blocks it, whose figures tell why.
 * @param {Account[]} accounts
 * @returns {Promise<Account[]>}
 */
export async function withBlockers(accounts) {
  /** @type {Map<string, Account | Promise<Account | undefined>>} */
  const known = new Map(accounts.map((account) => [account.id, account]));
  return Promise.all(
    accounts.map(async (account) => {
      const id = account.blocked_by?.account;
      if (!id || id === account.id) return account;
      // It may be outside the key's scope. The reason then has no figures.
      const blocker = known.get(id) ?? getAccount(id).catch(() => undefined);
      known.set(id, blocker);
      return { ...account, blocker: await blocker };
    }),
  );
}

// Each of these finishes a sentence about the account that blocks. That is undefined if the key may not read it.

/** @param {Account} [blocker] */
function lackOfFunds(blocker) {
  if (!blocker) return "has no funds available";
  if (blocker.restricted) return "has only money that is for certain uses";
  if (blocker.held > 0 && blocker.balance + blocker.overdraft > 0) {
    return `has all of its funds held: ${moneyWithCurrency(blocker.held, blocker)}`;
  }
  if (blocker.balance >= 0) return "is empty";
  const owes = `owes ${moneyWithCurrency(-blocker.balance, blocker)}`;
  return blocker.overdraft ? `has used up its overdraft, and ${owes}` : owes;
}

/** @param {Account} [blocker] */
function limitReached(blocker) {
  if (!blocker) return "has reached a cap";
  const full = blocker.caps?.findLast(({ spent = 0, amount }) => spent >= amount);
  if (full) {
    return `has reached its ${CAP_NAMES[full.period].toLowerCase()} cap of ${moneyWithCurrency(full.amount, blocker)}`;
  }
  return blocker.schedule?.paced || blocker.caps?.some((cap) => cap.paced)
    ? "has spent all that pacing allows so far"
    : "has reached a cap";
}

/** @param {Account} [blocker] */
function outsideSchedule(blocker) {
  const { starts_at: start = "", ends_at: end = "" } = blocker?.schedule ?? {};
  if (blocker && Date.parse(end) <= now()) {
    return `came to the end of its schedule on ${formatMinute(end, blocker.timezone)}`;
  }
  return Date.parse(start) > now() ? "has not started its schedule yet" : "is outside the hours of its schedule";
}

/** @type {Record<string, [cause: (blocker?: Account) => string, remedy: string]>} */
const REFUSALS = {
  account_frozen: [() => "is frozen", "when it is unfrozen"],
  account_closed: [() => "is closed", "never"],
  insufficient_funds: [lackOfFunds, "with a top-up"],
  cap_exceeded: [limitReached, "when the cap is raised"],
  outside_schedule: [outsideSchedule, "when the schedule is changed"],
};

/** @type {Record<string, [label: string, tone: string]>} */
const STOPPED = { frozen: ["Frozen", "cold"], closed: ["Closed", ""] };

/**
 * @param {Account} account
 * @param {NonNullable<Account["blocked_by"]>} refusal
 * @returns {Verdict}
 */
function blocked(account, { account: id, code, retry_at: retry }) {
  const own = id === account.id;
  const blocker = [account, account.blocker].find((level) => level?.id === id);
  const [cause, remedy] = REFUSALS[code] ?? [() => `refuses with ${code}`, "unknown"];
  const [label, tone] = STOPPED[account.status] ?? ["Blocked", "bad"];
  return {
    label,
    tone,
    reason: own
      ? `It ${cause(blocker)}.`
      : h("span", {}, "It spends from ", accountLink(id), `, which ${cause(blocker)}.`),
    ends: retry ? `${formatDue(retry, account.timezone)} ${account.timezone}` : remedy,
  };
}

/**
 * @param {Account} account
 * @returns {Verdict}
 */
export function verdict(account) {
  const { blocked_by: refusal, status, low_available: lowAvailable, allowance, timezone, restricted = 0 } = account;
  if (refusal) return blocked(account, refusal);
  if (status in STOPPED) return blocked(account, { account: account.id, code: `account_${status}` });
  if (account.spendable === undefined && account.kind !== "suspense") {
    return { label: "Unknown", tone: "warn", reason: "Whether it can spend is not known while Redis is away." };
  }
  const ends = allowance?.renews_at
    ? `with a top-up, or its allowance ${formatDue(allowance.renews_at, timezone)} ${timezone}`
    : "with a top-up";
  if (lowAvailable && available(account) - BigInt(restricted) < lowAvailable.amount) {
    return {
      label: "Low",
      tone: "warn",
      reason: `It has less than ${moneyWithCurrency(lowAvailable.amount, account)} available${restricted ? " for any use" : ""}.`,
      ends,
    };
  }
  return { label: "Active", tone: "good" };
}

/** @param {Account} account */
export function statusBadge(account) {
  const { label, tone } = verdict(account);
  return badge(label, tone);
}

/** @param {Account} account It is shown as a badge, with the reason under it. */
export function statusCell(account) {
  const { label, tone, reason } = verdict(account);
  return h("div", {}, badge(label, tone), reason && h("small", { class: "muted" }, reason));
}

/**
 * The line that heads an account's page. It is always there, so that nothing jumps when pacing sets in.
 * @param {Account} account
 */
export function verdictLine(account) {
  const { tone, reason, ends } = verdict(account);
  const { spendable, kind, status, restricted } = account;
  let lead = "";
  if (spendable === 0 || status !== "active") lead = "Cannot spend.";
  else if (spendable !== undefined) lead = `Can spend ${moneyWithCurrency(spendable, account)} now.`;

  const limited = kind === "standard" && Number(spendable) < available(account);
  let remark = "";
  if (kind === "suspense") remark = "Money leaves a register only against the code that parked it.";
  else if (restricted) remark = `Another ${moneyWithCurrency(restricted, account)} is in grants for certain uses.`;
  else if (limited) remark = "A cap, pacing or an account above it allows no more.";

  return h(
    "p",
    { id: "verdict", class: `verdict ${tone}` },
    lead && h("b", {}, lead),
    h("span", {}, reason ?? remark),
    ends && h("span", { class: "muted" }, `This ${ends === "never" ? "is final" : `may end ${ends}`}.`),
  );
}
