// Calls to the API. A call names its route as the OpenAPI document does, which gives it its types.

import { SECOND, setClock } from "./time.js";

/** @import {Body, Parameters, Reply, Route} from "../types.js" */

const KEY_STORAGE = "hotledger.key";
const TIMEOUT = 10 * SECOND;

/** The API key lasts as long as the tab, and never goes into a URL. */
export const apiKey = {
  get: () => sessionStorage.getItem(KEY_STORAGE),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem(KEY_STORAGE, secret),
  forget: () => sessionStorage.removeItem(KEY_STORAGE),
};

/** A failed call. If the service itself did not answer, the code is empty and the status is 0. */
export class Problem extends Error {
  /**
   * @param {string} detail
   * @param {{code: string, status: number}} [reply]
   */
  constructor(detail, { code, status } = { code: "", status: 0 }) {
    super(detail);
    this.code = code;
    this.status = status;
  }

  /**
   * Whether the service judged a write and said no. After any other failure the write may have applied, even after a
   * 503 or a 429: a browser resends a request by itself when a connection breaks, and shows only the last reply.
   */
  get refused() {
    return this.status >= 400 && this.status < 500 && this.status !== 408 && this.status !== 429;
  }
}

/**
 * Returns a successful response whose body is still to be read.
 * @param {string} url
 * @param {RequestInit} options
 */
export async function request(url, options) {
  const secret = apiKey.get();
  const headers = new Headers(options.headers);
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  const response = await fetch(url, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Problem("the server did not answer");
  });
  if (response.ok) return response;

  const body = await response.json().catch(() => null);
  const fromService = body?.status === response.status && body.code && body.detail;
  throw fromService ? new Problem(body.detail, body) : new Problem(`the reply was HTTP ${response.status}`);
}

/** @param {Response} response */
function readJson(response) {
  return response.json().catch(() => {
    throw new Problem("the reply could not be read");
  });
}

/**
 * The URL is relative, so that a proxy may add a prefix.
 * @param {string} route
 * @param {unknown} parameters `id` goes into the path, and the others into the query unless they are empty.
 */
function urlOf(route, parameters) {
  const { id, ...others } = /** @type {Record<string, unknown>} */ (parameters);
  const path = `.${route.replace("{id}", encodeURIComponent(String(id)))}`;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(others)) {
    if (value !== undefined && value !== "") query.set(name, String(value));
  }
  return query.size ? `${path}?${query}` : path;
}

/**
 * @template {Route<"get">} R
 * @param {R} route
 * @param {Parameters<"get", R>} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Reply<"get", R>>}
 */
export async function get(route, parameters, signal = AbortSignal.timeout(TIMEOUT)) {
  const response = await request(urlOf(route, parameters), { signal });
  setClock(response.headers.get("Date"));
  return readJson(response);
}

/**
 * Sends a write once. It asks for the database ack, so that what the page reports as done cannot be lost.
 * @template {"post" | "patch"} M
 * @template {Route<M>} R
 * @param {M} method
 * @param {R} route
 * @param {{id?: string, key?: string, body: Body<M, R>}} write `key` is an operation's idempotency key.
 * @returns {Promise<Reply<M, R>>}
 */
export async function send(method, route, { id, key, body }) {
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json", "Hotledger-Ack": "database" };
  if (key) headers["Idempotency-Key"] = key;
  const response = await request(urlOf(route, { id }), {
    method: method.toUpperCase(),
    headers,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT),
  });
  return readJson(response);
}

/** @param {string} id */
export const getAccount = (id) => get("/v1/accounts/{id}", { id });
