import { actions } from "./actions.js";
import { accountPath, get, poll, successive } from "./api.js";
import { burnRate } from "./burn.js";
import { capList } from "./caps.js";
import { holdsCard, itemsCard } from "./claims.js";
import { h, show } from "./dom.js";
import { entriesCard } from "./entries.js";
import { available, count, currency, money } from "./money.js";
import { accountLink, badge, card, facts, failure, figure, note, statusBadge } from "./parts.js";
import { watch } from "./stream.js";
import { SECOND, now } from "./time.js";
import { trendCard } from "./trend.js";

/** @import {View} from "./main.js" */
/** @import {Account, Status} from "./types.js" */

/**
 * Waits for the account to exist, then shows it.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function accountPage(id, signal) {
  const body = h("div", { class: "stack" }, h("h1", {}, id), note("Loading…"));
  const element = h("div", {}, h("nav", { "aria-label": "Breadcrumb" }, h("a", { href: "#/" }, "← Overview")), body);
  const nextLoad = successive(signal);
  /** @type {Status} */
  let status;
  /** @type {((status: Status) => void) | undefined} */
  let tick;

  poll(nextLoad(), 2 * SECOND, () => get(accountPath(id)), (account) => {
    nextLoad();
    tick = follow(account, body, signal);
    tick(status);
  }, (problem) => {
    const unknown = problem.code === "account_not_found" || problem.code === "invalid_request";
    show(body, h("h1", {}, id), unknown ? note("There is no account with this id. Ids are case-sensitive.") : failure(problem));
  });

  return {
    element,
    update(latest) {
      status = latest;
      tick?.(status);
    },
  };
}

/**
 * @param {Account} account
 * @param {HTMLElement} body
 * @param {AbortSignal} signal
 * @returns {(status: Status) => void} To be called each second that the server answers.
 */
function follow(account, body, signal) {
  const current = () => account;
  const title = h("div", { class: "title" });
  const figures = h("dl", { class: "figures" });
  const [caps, details] = [h("div"), h("div")];
  const burn = burnRate(current, signal);
  const trend = trendCard(current, signal);
  const buttons = actions(current, changed);
  const register = account.kind === "suspense";
  const capsCard = card("caps", "Caps", [], caps);

  body.replaceChildren(
    h("div", { class: "heading" }, title, buttons.element),
    figures,
    h("div", { class: "columns" }, trend.element, h("div", { class: "stack" }, capsCard, card("details", "Details", [], details))),
    ...(account.shards ? [] : [register ? itemsCard(current, signal) : holdsCard(current, signal)]),
    entriesCard(current, signal));

  /** @param {Account} latest */
  function changed(latest) {
    account = latest;
    const { scale } = account;
    show(title, h("h1", {}, account.id), statusBadge(account), register && badge("Suspense register"));
    show(figures,
      figure("balance", "Balance", money(account.balance, scale), currency(account) || "no currency", account.balance < 0 ? "bad" : ""),
      figure("available", "Available", money(available(account), scale), `${money(account.held, scale)} held`),
      ...burn.figures());
    capsCard.hidden = !account.caps?.length;
    show(caps, ...capList(account));
    show(details, ...detailList(account));
    buttons.refresh();
  }

  watch([account.id], signal, changed);
  return (status) => {
    buttons.allow(status.role === "admin");
    changed(account);
    trend.sample();
    // A period's end writes no entry, so the stream may not tell of it.
    if (account.caps?.some((cap) => Date.parse(cap.resets_at ?? "") < now())) get(accountPath(account.id)).then(changed, () => {});
  };
}

/** @param {Account} account */
function detailList(account) {
  const { scale, posting, low_balance: low } = account;
  const metadata = Object.entries(account.metadata ?? {});
  return [
    facts([
      ["Spends from", account.parent && accountLink(account.parent)],
      ["Overdraft", account.overdraft > 0 && money(account.overdraft, scale)],
      ["Low balance below", low !== undefined && money(low, scale)],
      ["Rate limit", account.rate_limit ? `${count(account.rate_limit)} per second` : ""],
      ["Posts to", posting && h("span", {}, accountLink(posting.to), ` every ${posting.every}`)],
      ["Posted up to entry", posting && count(posting.posted_version ?? 0)],
      ["Shards", account.shards ? count(account.shards) : ""],
      ["Time zone", account.timezone],
      ["Entries", count(account.version)],
    ]),
    metadata.length > 0 && h("h3", {}, "Metadata"),
    metadata.length > 0 && facts(metadata.map(([name, value]) => [name, h("bdi", {}, value)])),
  ];
}
