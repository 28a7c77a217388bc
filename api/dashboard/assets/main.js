// The frame: which page is shown, the API key, and whether the figures are live.

import { accountPage } from "./account.js";
import { addressedAccount, restoreScroll } from "./address.js";
import { apiKey, get } from "./api.js";
import { show } from "./dom.js";
import { overviewPage } from "./overview.js";
import { note } from "./parts.js";
import { latestOnly, poll } from "./poll.js";
import { signInPage } from "./signin.js";
import { formatClock, localZone, now, SECOND } from "./time.js";

/** @import {Problem} from "./api.js" */
/** @import {Status} from "../types.js" */
/** @typedef {{element: HTMLElement, update: (status: Status) => void}} View */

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
  view.update(latest.status);
  page.replaceChildren(view.element);
  page.focus({ preventScroll: true });
  restoreScroll(page, signal);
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
  page.classList.toggle("stale", state === "Disconnected");
}

/** @param {Status} status */
function connected(status) {
  latest = { status, at: now() };
  if (view) view.update(status);
  else route();
  show(byId("role"), apiKey.get() && `${status.role} key`);
  byId("forget").hidden = !apiKey.get();
  if (!status.writable) {
    const reason = status.partitions.find((partition) => partition.problem)?.problem ?? "a store is not available";
    announce("Degraded", "bad", `Some or all writes are being refused: ${reason}.`);
  } else {
    announce("Live", "good");
  }
}

/** @param {Problem} problem */
function disconnected(problem) {
  if (problem.code === "unauthorized") return askForKey(apiKey.get() !== null);
  const age = latest ? ` The figures below are from ${formatClock(latest.at, localZone)}.` : "";
  announce("Disconnected", "bad", `No connection: ${problem.message}.${age} Trying again.`);
}

/** @param {boolean} refused Whether the server has just turned a key down. */
function askForKey(refused) {
  // Taking new signals aborts all that the last session and its page were loading.
  nextSession();
  nextPage();
  apiKey.forget();
  view = undefined;
  latest = undefined;
  show(byId("role"));
  byId("forget").hidden = true;
  announce("Signed out", "");
  page.replaceChildren(signInPage(refused, start));
  page.querySelector("input")?.focus();
}

function start() {
  page.replaceChildren(note("Loading…"));
  poll(nextSession(), { every: SECOND, load: () => get("/v1/status", {}), loaded: connected, failed: disconnected });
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
byId("forget").addEventListener("click", () => askForKey(false));
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key !== "/" || !search || document.activeElement?.matches("input, dialog *")) return;
  event.preventDefault();
  search.focus();
});
start();
