// The page calls the service through the TypeScript client. This file sets that up, and puts its errors into words.

import { DoubtError, Hotledger, RefusalError, TransportError } from "./client.js";
import { SECOND, setClock } from "./time.js";

/** @import {Route, RouteParameters, RouteReply} from "../types.js" */

const KEY_STORAGE = "hotledger.key";
const TIMEOUT = 10 * SECOND;

/** The API key lasts as long as the tab, and never goes into a URL. */
export const apiKey = {
  get: () => sessionStorage.getItem(KEY_STORAGE),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem(KEY_STORAGE, secret),
  forget: () => sessionStorage.removeItem(KEY_STORAGE),
};

/** @type {typeof fetch} */
async function fetchAndSetClock(url, options) {
  // The browser's cache would make a request wait for another window's request of the same address.
  const response = await fetch(url, { ...options, cache: "no-store" });
  setClock(response.headers.get("Date"));
  return response;
}

/**
 * A client of the service that served the page, under whatever prefix a proxy has added. It asks for the database
 * ack, so that what the page reports as done cannot be lost. Someone waits for each write, so it soon gives up.
 * @param {{attempts?: number, timeout?: number}} [patience]
 */
export function service({ attempts = 2, timeout = TIMEOUT } = {}) {
  const url = location.origin + new URL(".", location.href).pathname;
  return new Hotledger(url, {
    apiKey: apiKey.get() ?? "",
    ack: "database",
    fetch: fetchAndSetClock,
    attempts,
    timeout,
  });
}

/**
 * Reads a route, and leaves out the parameters that are empty. It tries once, because the page repeats its reads.
 * @template {Route} R
 * @param {R} route
 * @param {RouteParameters<R>} parameters
 * @returns {Promise<RouteReply<R>>}
 */
export const get = (route, parameters) => service({ attempts: 1 }).read(route, withoutEmpty(parameters));

/** @param {string} id */
export const getAccount = (id) => service({ attempts: 1 }).getAccount(id);

/**
 * @template T
 * @param {T} values
 * @returns {T}
 */
export function withoutEmpty(values) {
  const given = Object.entries(/** @type {object} */ (values)).filter(([, value]) => value !== "");
  return /** @type {T} */ (Object.fromEntries(given));
}

/**
 * The code of the service's last refusal, also if an earlier attempt has left a doubt. It is empty for other failures.
 * @param {unknown} error
 * @returns {string}
 */
export function codeOf(error) {
  if (error instanceof DoubtError) return codeOf(error.cause);
  return error instanceof RefusalError ? error.code : "";
}

/**
 * Whether the service has judged a request and said no. After any other failure a write may have applied.
 * @param {unknown} error
 */
export const isRefusal = (error) =>
  error instanceof RefusalError && error.problem.status < 500 && ![408, 429].includes(error.problem.status);

/**
 * Why a call failed, as the end of a sentence.
 * @param {unknown} error
 * @returns {string}
 */
export function reasonOf(error) {
  if (error instanceof DoubtError) return reasonOf(error.cause);
  if (error instanceof RefusalError) return error.problem.detail;
  if (error instanceof TransportError) return "the service did not answer";
  return /** @type {Error} */ (error).message;
}
