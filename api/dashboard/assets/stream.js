// Reads /v1/stream with fetch, because EventSource cannot send the API key in
// a header.

import { request } from "./api.js";
import { SECOND, sleep } from "./time.js";

/** @import {Account} from "./types.js" */

/** Three missed heartbeats mean a dead connection. */
const SILENCE = 16 * SECOND;

/** @type {Set<AbortSignal>} */
const broken = new Set();

/** Whether a balance on the page has stopped following its account. */
export const streamBroken = () => broken.size > 0;

/**
 * Reports each account's state, then its changes, until the signal aborts.
 * Every connection starts with the present state, so a gap loses nothing.
 * @param {string[]} ids
 * @param {AbortSignal} signal
 * @param {(account: Account) => void} changed
 */
export async function watch(ids, signal, changed) {
  const path = `v1/stream?${new URLSearchParams(ids.map((id) => ["account", id]))}`;
  while (!signal.aborted) {
    if (!document.hidden) {
      await connect(path, signal, (account) => {
        broken.delete(signal);
        changed(account);
      });
    }
    if (!document.hidden) broken.add(signal);
    await sleep(document.hidden ? SECOND / 4 : SECOND * (0.5 + Math.random()), signal);
  }
  broken.delete(signal);
}

/**
 * Follows one connection to its end, whatever ends it.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(account: Account) => void} changed
 */
async function connect(path, signal, changed) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  signal.addEventListener("abort", hangUp, { signal: connection.signal });
  // A browser allows six connections to a host, which hidden tabs would use up.
  document.addEventListener("visibilitychange", hangUp, { signal: connection.signal });
  let watchdog = setTimeout(hangUp, SILENCE);

  const response = await request(path, { signal: connection.signal }).catch(() => null);
  const reader = response?.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const chunk = await reader.read().catch(() => null);
    if (!chunk || chunk.done || signal.aborted) break;
    clearTimeout(watchdog);
    watchdog = setTimeout(hangUp, SILENCE);
    const events = (unfinished + chunk.value).split("\n\n");
    unfinished = events.pop() ?? "";
    for (const event of events) {
      // Not a regular expression: its dot stops at U+2028, which metadata may hold.
      const lines = event.split("\n");
      const data = lines.find((line) => line.startsWith("data:"));
      if (data && lines.includes("event: balance")) changed(JSON.parse(data.slice("data:".length)));
    }
  }
  clearTimeout(watchdog);
  hangUp();
}
