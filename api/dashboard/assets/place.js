// Where the reader was on each page that has been left: how far down, and on which link or field.

import { SECOND } from "./time.js";

/** @type {Map<string, {scroll: number, focus: string}>} By the page's address. */
const places = new Map();

/** The address that the overview last had, with its search and its pages. */
let overview = "#/";

export const overviewAddress = () => overview;

/** @param {string} address */
const isOverview = (address) => !address.startsWith("#/accounts/");

/** A selector that will find the element with the focus again, once its page is built anew. */
function focusSelector() {
  const focused = document.activeElement;
  const holder = focused?.closest("main [id]");
  if (!focused || !holder) return "";
  const link = focused.getAttribute("href");
  return `#${CSS.escape(holder.id)}${link ? ` [href="${CSS.escape(link)}"]` : ""}`;
}

/** @param {string} url That of the page which is still shown, and is about to go. */
export function rememberPlace(url) {
  const address = new URL(url).hash || "#/";
  places.set(address, { scroll: scrollY, focus: focusSelector() });
  if (isOverview(address)) overview = address;
}

history.scrollRestoration = "manual";

/** Whether the page that is shown was reached by Back, Forward or the link to the overview. */
let cameBack = false;

export const hasComeBack = () => cameBack;

/**
 * Puts the reader at the top of a new page, or where an old one was left. The browser cannot, since the lists arrive
 * later.
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 */
export function restorePlace(page, signal) {
  const address = location.hash || "#/";
  const place = history.state?.visited || isOverview(address) ? places.get(address) : undefined;
  history.replaceState({ visited: true }, "");
  cameBack = place !== undefined;
  page.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (!place) return;

  const restore = () => {
    const focused = place.focus && page.querySelector(place.focus);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  };
  const growth = new ResizeObserver(restore);
  const stop = () => growth.disconnect();
  // A card can fill in without making the page any longer.
  for (const element of [page, ...page.querySelectorAll(".card > div")]) growth.observe(element);
  setTimeout(stop, 10 * SECOND);
  signal.addEventListener("abort", stop);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { once: true, signal });
}
