// Calls to the API. Paths are relative, so that a proxy may add a prefix.

import { SECOND, setClock, sleep } from "./time.js";

/** @import {Page} from "./types.js" */
/** @typedef {Record<string, string | number | undefined>} Query */
/** @typedef {number | ((took: number) => number)} Pause */

const KEY = "hotledger.key";

/** The API key lasts as long as the tab, and never goes into a URL. */
export const apiKey = {
  get: () => sessionStorage.getItem(KEY),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

/** A refusal by the server; or, with an empty code, no answer from it. */
export class Problem extends Error {
  /**
   * @param {string} detail
   * @param {string} code
   */
  constructor(detail, code) {
    super(detail);
    this.code = code;
  }
}

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} options
 */
export async function request(path, options) {
  const secret = apiKey.get();
  const headers = { ...options.headers, ...(secret && { Authorization: `Bearer ${secret}` }) };
  const response = await fetch(path, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Problem("the server did not answer", "");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Problem(body.detail ?? `the reply was HTTP ${response.status}`, body.code ?? "");
}

const patience = () => AbortSignal.timeout(10 * SECOND);

/**
 * @param {string} path
 * @param {Query} query Empty values are left out.
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function get(path, query = {}, signal = patience()) {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined || value === "" ? [] : [[name, String(value)]]));
  const response = await request(given.length ? `${path}?${new URLSearchParams(given)}` : path, { signal });
  setClock(response.headers.get("Date"));
  return response.json();
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} body
 * @param {Record<string, string>} headers
 * @returns {Promise<any>}
 */
export async function send(method, path, body, headers = {}) {
  const options = { method, body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" }, signal: patience() };
  return (await request(path, options)).json();
}

/** @param {string} id */
export const accountPath = (id) => `v1/accounts/${encodeURIComponent(id)}`;

/**
 * The server may end a page of a search before it has found anything. This reads on until it has.
 * @param {string} path
 * @param {Query} query
 * @returns {Promise<Page<any>>}
 */
export async function search(path, query) {
  const page = await get(path, query);
  return page.data.length || !page.next ? page : search(path, { ...query, after: page.next });
}

/**
 * A pause for loads whose cost grows with the ledger, so that an open page never keeps the server busy.
 * @param {number} least
 */
export const sparing = (least) => (/** @type {number} */ took) => Math.max(least, 10 * took);

/**
 * Loads now and then again after each pause, one load at a time, until the
 * signal aborts. A hidden tab asks nothing of the server.
 * @template T
 * @param {AbortSignal} signal
 * @param {Pause} pause
 * @param {() => Promise<T>} load
 * @param {(value: T) => void} loaded
 * @param {(error: Problem) => void} failed
 */
export async function poll(signal, pause, load, loaded, failed) {
  while (!signal.aborted) {
    if (document.hidden) {
      await sleep(SECOND / 4, signal);
      continue;
    }
    const began = performance.now();
    let longest = Infinity;
    try {
      const value = await load();
      if (!signal.aborted) loaded(value);
    } catch (error) {
      if (!signal.aborted) failed(/** @type {Problem} */ (error));
      longest = 2 * SECOND;
    }
    await sleep(typeof pause === "number" ? Math.min(pause, longest) : pause(performance.now() - began), signal);
  }
}

/**
 * Returns a function that gives a new signal and aborts the one that it gave
 * before, so that a slow old reply never replaces a newer one.
 * @param {AbortSignal} parent Aborts them all.
 */
export function successive(parent) {
  let current = new AbortController();
  parent.addEventListener("abort", () => current.abort());
  return () => {
    current.abort();
    if (!parent.aborted) current = new AbortController();
    return current.signal;
  };
}
