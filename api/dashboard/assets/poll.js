// Loads that repeat, and loads that replace one another.

import { realNow, SECOND, sleep } from "./time.js";

/** @typedef {number | ((took: number) => number)} Pause A fixed time, or one that depends on how long a load took. */

/** Figures count as old once their next load is this much later than its shortest pause would have it. */
const OVERDUE = 3 * SECOND;

/** After a failure, the pause is cut to this, or to the time that the load took if that is longer. */
const RETRY_PAUSE = 2 * SECOND;

/**
 * A pause for loads whose cost grows with the ledger, so that an open page never keeps the server busy. It is given
 * the faster of the last two loads, since a single slow one says more about the server than about the load.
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
 * @param {(error: unknown) => void} polling.failed
 * @param {(since?: number) => void} [polling.aged] It is told when the last value was read once that is old, and is
 *   called with nothing when a new one has come.
 */
export async function poll(signal, { every, load, loaded, failed, aged }) {
  /** @param {number} took */
  const pauseAfter = (took) => (typeof every === "number" ? every : every(took));
  let ageing = 0;
  let tookBefore = 0;
  signal.addEventListener("abort", () => clearTimeout(ageing));

  /** @param {T} value */
  function accept(value) {
    clearTimeout(ageing);
    aged?.();
    if (aged) ageing = setTimeout(aged, pauseAfter(0) + OVERDUE, realNow());
    loaded(value);
  }

  while (!signal.aborted) {
    if (document.hidden) {
      await sleep(SECOND / 4, signal);
      continue;
    }
    const began = performance.now();
    let succeeded = true;
    try {
      const value = await load();
      if (!signal.aborted) accept(value);
    } catch (error) {
      if (!signal.aborted) failed(error);
      succeeded = false;
    }
    const took = performance.now() - began;
    const pause = pauseAfter(Math.min(took, tookBefore));
    tookBefore = succeeded ? took : 0;
    await sleep(succeeded ? pause : Math.min(pause, Math.max(RETRY_PAUSE, took)), signal);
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
