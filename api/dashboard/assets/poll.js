// Loads that repeat, and loads that replace one another.

import { SECOND, sleep } from "./time.js";

/** @import {Problem} from "./api.js" */
/** @typedef {number | ((took: number) => number)} Pause A fixed time, or one that depends on how long a load took. */

/** After a failure, a fixed pause is cut to this. */
const RETRY_PAUSE = 2 * SECOND;

/**
 * A pause for loads whose cost grows with the ledger, so that an open page never keeps the server busy.
 * @param {number} least
 * @returns {Pause}
 */
export const adaptivePause = (least) => (took) => Math.max(least, 10 * took);

/**
 * Loads now and then again after each pause, one load at a time, until the signal aborts. A hidden tab asks nothing
 * of the server.
 * @template T
 * @param {AbortSignal} signal
 * @param {object} polling
 * @param {Pause} polling.every
 * @param {() => Promise<T>} polling.load
 * @param {(value: T) => void} polling.loaded
 * @param {(error: Problem) => void} polling.failed
 */
export async function poll(signal, { every, load, loaded, failed }) {
  while (!signal.aborted) {
    if (document.hidden) {
      await sleep(SECOND / 4, signal);
      continue;
    }
    const began = performance.now();
    let longestPause = Infinity;
    try {
      const value = await load();
      if (!signal.aborted) loaded(value);
    } catch (error) {
      if (!signal.aborted) failed(/** @type {Problem} */ (error));
      longestPause = RETRY_PAUSE;
    }
    const pause = typeof every === "number" ? Math.min(every, longestPause) : every(performance.now() - began);
    await sleep(pause, signal);
  }
}

/**
 * Returns a function that gives a new signal and aborts the one that it gave before, so that a slow old reply never
 * replaces a newer one.
 * @param {AbortSignal} parent Aborts them all.
 */
export function latestOnly(parent) {
  let current = new AbortController();
  parent.addEventListener("abort", () => current.abort());
  return () => {
    current.abort();
    if (!parent.aborted) current = new AbortController();
    return current.signal;
  };
}
