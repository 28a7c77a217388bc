// The frame: which page is shown, the API key, and whether the figures are live.

import { accountPage } from "./account.js";
import { addressedAccount } from "./address.js";
import { apiKey, codeOf, get, reasonOf } from "./api.js";
import { caller } from "./caller.js";
import { h, show } from "./dom.js";
import { overviewPage } from "./overview.js";
import { accountLink, note } from "./parts.js";
import { rememberPlace, restorePlace } from "./place.js";
import { latestOnly, poll } from "./poll.js";
import { signInPage } from "./signin.js";
import { endSession, signOut } from "./signout.js";
import { formatClock, formatTime, localZone, realNow, SECOND, setTestClock } from "./time.js";
import { nameOf, unconfirmed } from "./unconfirmed.js";

/** @import {Status} from "../types.js" */
/** @typedef {{element: HTMLElement, update?: (status: Status) => void}} View */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const page = byId("page");
const forever = new AbortController().signal;
const nextSession = latestOnly(forever);
const nextPage = latestOnly(forever);

/** @type {View | undefined} */
let view;
/** @type {{status: Status, at: number} | undefined} */
let latest;

function route() {
  if (!latest) return;
  const account = addressedAccount();
  const signal = nextPage();
  document.title = account ? `${account} · hotledger` : "hotledger";
  view = account ? accountPage(account, signal) : overviewPage(signal);
  view.update?.(latest.status);
  page.replaceChildren(view.element);
  restorePlace(page, signal);
}

/**
 * @param {string} state
 * @param {string} tone
 * @param {string} [warning]
 */
function announce(state, tone, warning = "") {
  show(byId("connection"), state);
  byId("connection").className = `badge ${tone}`;
  show(byId("banner"), warning);
  byId("banner").hidden = !warning;
  page.classList.toggle("stale", state === "Disconnected" || state === "Waiting");
}

/** @param {Status} status */
function connected(status) {
  // A key that has been given another role or scope must not go on showing what it could see before.
  if (latest && (latest.status.role !== status.role || latest.status.scoped !== status.scoped)) location.reload();
  latest = { status, at: realNow() };
  caller.learn(status);
  setTestClock(status.test_clock);
  show(byId("test-clock"), status.test_clock && `Test clock: ${formatTime(status.test_clock, "UTC")} UTC`);
  showUnconfirmed();
  if (view) view.update?.(status);
  else route();
  show(byId("role"), apiKey.get() && `${status.caller ?? ""} · ${status.role} key`);
  byId("forget").hidden = !apiKey.get();
  if (!status.writable) {
    const reason = status.partitions.find((partition) => partition.problem)?.problem ?? "a store is not available";
    announce("Degraded", "bad", `Some or all writes are being refused: ${reason}.`);
  } else {
    announce("Live", "good");
  }
}

function showUnconfirmed() {
  const lines = (latest ? unconfirmed.all() : []).map((payment) =>
    h("p", {}, `A ${nameOf(payment)} for `, accountLink(payment.operation.account), " is not confirmed."),
  );
  show(byId("unconfirmed"), ...lines);
}

const figuresAge = () => (latest ? ` The figures below are from ${formatClock(latest.at, localZone)}.` : "");

/** @param {unknown} error */
function disconnected(error) {
  if (codeOf(error) === "unauthorized") return latest ? endSession() : askForKey();
  announce("Disconnected", "bad", `No connection: ${reasonOf(error)}.${figuresAge()} Trying again.`);
}

/** @param {number} [since] */
function aged(since) {
  const isNews = since && byId("connection").textContent !== "Disconnected";
  if (isNews) announce("Waiting", "warn", `Waiting for the service.${figuresAge()}`);
}

function askForKey() {
  const refused = apiKey.get() !== null;
  // Taking a new signal stops the asking for the status.
  nextSession();
  apiKey.forget();
  announce("Signed out", "");
  page.replaceChildren(signInPage(refused, start));
  page.querySelector("input")?.focus();
}

function start() {
  page.replaceChildren(note("Loading…"));
  const load = () => get("/v1/status", {});
  poll(nextSession(), { every: SECOND, load, loaded: connected, failed: disconnected, aged });
}

const THEMES = ["auto", "light", "dark"];

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("hotledger.theme", theme);
  show(byId("theme"), `Theme: ${theme}`);
}

setTheme(localStorage.getItem("hotledger.theme") ?? "auto");
byId("theme").addEventListener("click", () => {
  const current = THEMES.indexOf(document.documentElement.dataset.theme ?? "");
  setTheme(THEMES[(current + 1) % THEMES.length]);
});
byId("forget").addEventListener("click", () => signOut(document.body));
addEventListener("storage", showUnconfirmed);
addEventListener("hashchange", (event) => {
  rememberPlace(event.oldURL);
  route();
});
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key !== "/" || !search || document.activeElement?.matches("input, dialog *")) return;
  event.preventDefault();
  search.focus();
});
start();
