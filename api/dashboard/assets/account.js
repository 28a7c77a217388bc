import { actions } from "./actions.js";
import { addressParameter } from "./address.js";
import { codeOf } from "./api.js";
import { burnRate } from "./burn.js";
import { capList } from "./caps.js";
import { settingName, settingText } from "./describe.js";
import { h, show } from "./dom.js";
import { entriesPanel } from "./entries.js";
import { grantsCard } from "./grants.js";
import { followAccount } from "./live.js";
import { lookUpPanel } from "./lookup.js";
import { available, count, currency, money } from "./money.js";
import { holdsPanel, itemsPanel } from "./open-lists.js";
import { accountLink, badge, card, facts, failure, figure, markAge, note, segments } from "./parts.js";
import { hasComeBack, overviewAddress } from "./place.js";
import { latestOnly } from "./poll.js";
import { scheduleCard } from "./schedule.js";
import { formatDue } from "./time.js";
import { treeCard } from "./tree.js";
import { trendCard } from "./trend.js";
import { usagePanel } from "./usage.js";
import { statusBadge, verdictLine } from "./verdict.js";

/** @import {View} from "./main.js" */
/** @import {Account, SettingName} from "../types.js" */

/**
 * Waits for the account to exist, then shows it.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function accountPage(id, signal) {
  const errorBox = h("div");
  const body = h("div", { class: "stack" }, h("h1", {}, id), note("Loading…"));
  const breadcrumb = h("nav", { "aria-label": "Breadcrumb" }, h("a", { href: overviewAddress() }, "← Overview"));
  const element = h("div", {}, breadcrumb, errorBox, body);
  /** @type {Account} */
  let account;
  /** @type {ReturnType<typeof layOut> | undefined} */
  let page;

  /** @param {Account} latest */
  function changed(latest) {
    account = latest;
    page ??= layOut(() => account, offer, body, signal);
    page.refresh();
  }

  /** @param {unknown} [problem] */
  function afterRead(problem) {
    body.classList.toggle("stale", Boolean(page && problem));
    show(errorBox, page && Boolean(problem) && failure(problem));
    if (!problem) return page?.sample();
    if (page) return;
    const unknown = ["account_not_found", "invalid_request"].includes(codeOf(problem));
    show(
      body,
      h("h1", {}, id),
      unknown ? note("There is no account with this id. Ids are case-sensitive.") : failure(problem),
    );
  }

  const offer = followAccount(id, signal, { changed, afterRead, aged: markAge(body) });
  return { element };
}

/**
 * Fills the body with the cards of an account that has been read for the first time.
 * @param {() => Account} current
 * @param {(account: Account) => void} changed
 * @param {HTMLElement} body
 * @param {AbortSignal} signal
 */
function layOut(current, changed, body, signal) {
  const title = h("div", { class: "title" });
  const figures = h("dl", { class: "figures" });
  const state = h("div");
  const caps = h("div");
  const details = h("div");
  const burn = burnRate(current, signal);
  const trend = trendCard(current, signal);
  const schedule = scheduleCard(current);
  const buttons = actions(current, changed);
  const capsCard = card("caps", "Caps", [], caps);
  const activity = activityCard(current, signal);
  const takesGrantsAndBudgets = current().kind !== "suspense" && !current().shards;

  body.replaceChildren(
    h("div", { class: "heading" }, title, buttons.element),
    state,
    figures,
    h(
      "div",
      { class: "columns" },
      trend.element,
      h("div", { class: "stack" }, capsCard, schedule.element, card("details", "Details", [], details)),
    ),
    ...(takesGrantsAndBudgets ? [grantsCard(current, signal), treeCard(current, signal)] : []),
    activity,
  );
  // A link to a key leads to its look-up, unless the reader has come back to a place that is remembered.
  if (addressParameter("tab") === "look-up" && !hasComeBack()) requestAnimationFrame(() => activity.scrollIntoView());

  function refresh() {
    const account = current();
    show(
      title,
      h("h1", {}, account.id),
      statusBadge(account),
      account.kind === "suspense" && badge("Suspense register"),
      account.kind === "unfunded" && badge("Unfunded"),
    );
    show(state, verdictLine(account));
    show(figures, ...funds(account), ...burn.figures());
    capsCard.hidden = !account.caps?.length;
    show(caps, ...capList(account));
    show(details, ...detailList(account));
    schedule.refresh();
    buttons.refresh();
  }
  return { refresh, sample: trend.sample };
}

/** @param {Account} account */
function funds(account) {
  const { balance, held, scale } = account;
  const unit = currency(account) || "no currency";
  if (account.kind === "unfunded") {
    return [
      figure("spent", "Spent in all", { value: money(-balance, scale), remark: unit }),
      figure("held", "Held", { value: money(held, scale), remark: "by open holds" }),
    ];
  }
  return [
    figure("balance", "Balance", { value: money(balance, scale), remark: unit, tone: balance < 0 ? "bad" : "" }),
    figure("available", "Available", { value: money(available(account), scale), remark: `${money(held, scale)} held` }),
  ];
}

/**
 * Only the tab that is shown asks anything of the server.
 * @param {() => Account} current
 * @param {AbortSignal} signal
 */
function activityCard(current, signal) {
  const { kind, shards } = current();
  /** @type {Record<string, typeof entriesPanel>} */
  const panels = {
    entries: entriesPanel,
    holds: holdsPanel,
    items: itemsPanel,
    usage: usagePanel,
    "look-up": lookUpPanel,
  };
  /** @type {Record<string, string>} */
  const openTab = kind === "suspense" ? { items: "Open items" } : { holds: "Open holds" };
  const nextPanel = latestOnly(signal);
  const body = h("div");
  const tabs = segments(
    "tab",
    { entries: "Entries", ...(!shards && openTab), usage: "Usage", "look-up": "Look up a key" },
    (name) => {
      body.replaceChildren(panels[name](current, nextPanel()));
    },
  );
  return card("activity", "Activity", [tabs], body);
}

/** @param {Account} account */
function detailList(account) {
  const { posting, allowance, timezone } = account;
  const running = allowance?.running;
  const metadata = Object.entries(account.metadata ?? {});
  /** @type {(name: SettingName) => [string, string]} */
  const setting = (name) => [settingName(name), settingText(name, account[name], account)];
  return [
    facts([
      ["Spends from", account.parent && accountLink(account.parent)],
      ["Allowance now", running && settingText("allowance", running, account)],
      [running ? "From its renewal" : "Allowance", settingText("allowance", allowance, account)],
      ["Renews", allowance?.renews_at && formatDue(allowance.renews_at, timezone)],
      setting("overdraft"),
      setting("low_available"),
      setting("rate_limit"),
      ["Posts to", posting && h("span", {}, accountLink(posting.to), ` every ${posting.every}`)],
      ["Posted up to entry", posting && count(posting.posted_version ?? 0)],
      ["Shards", account.shards ? count(account.shards) : ""],
      setting("timezone"),
      ["Entries", count(account.version)],
    ]),
    metadata.length > 0 && h("h3", {}, "Metadata"),
    metadata.length > 0 && facts(metadata.map(([name, value]) => [name, h("bdi", {}, value)])),
  ];
}
