// Where the reader is, down to the search, the page and the dates, is all in the
// address: #/accounts/ID?NAME=VALUE. So Back, a reload and a shared link keep it.

import { SECOND } from "./time.js";

function parts() {
  const [, path, query] = /^([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { path: path || "#/", parameters: new URLSearchParams(query) };
}

/**
 * @param {string} path
 * @param {URLSearchParams} parameters
 */
const address = (path, parameters) => (parameters.size ? `${path}?${parameters}` : path);

/**
 * @param {string} id
 * @param {Record<string, string>} [parameters]
 */
export const accountAddress = (id, parameters) =>
  address(`#/accounts/${encodeURIComponent(id)}`, new URLSearchParams(parameters));

export function addressedAccount() {
  const id = /^#\/accounts\/([^/]+)$/.exec(parts().path)?.[1];
  // Unlike decodeURIComponent, this takes a malformed escape as it stands.
  return id && new URLSearchParams(`id=${id}`).get("id");
}

/** @param {string} name */
export const addressParameter = (name) => parts().parameters.get(name) ?? "";

/** @param {string} name */
export const addressParameters = (name) => parts().parameters.getAll(name);

/**
 * Changes the address in place, so that Back leaves the page in one step.
 * @param {Record<string, string | string[]>} values Empty ones are removed.
 */
export function updateAddress(values) {
  const { path, parameters } = parts();
  for (const [name, value] of Object.entries(values)) {
    parameters.delete(name);
    for (const each of [value].flat().filter(Boolean)) parameters.append(name, each);
  }
  history.replaceState(history.state, "", address(path, parameters));
}

history.scrollRestoration = "manual";
addEventListener("click", (event) => {
  if (event.target instanceof Element && event.target.closest("a[href^='#']")) {
    history.replaceState({ scroll: scrollY }, "");
  }
});

/**
 * Returns to where a page was left. The browser cannot, since the lists arrive later.
 * @param {Element} page
 * @param {AbortSignal} signal
 */
export function restoreScroll(page, signal) {
  const top = history.state?.scroll ?? 0;
  scrollTo(0, top);
  if (!top) return;
  const growth = new ResizeObserver(() => scrollTo(0, top));
  const stop = () => growth.disconnect();
  growth.observe(page);
  setTimeout(stop, 3 * SECOND);
  signal.addEventListener("abort", stop);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { once: true, signal });
}
