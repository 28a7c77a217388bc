// Reads /v1/stream with fetch, because EventSource cannot send the API key in
// a header.

import { request } from "./api.js";
import { SECOND, sleep } from "./time.js";

/** @import {Account} from "../types.js" */

/** Three missed heartbeats mean a dead connection. */
const SILENCE = 16 * SECOND;

// A browser allows six connections to a host, which streams would use up. So only
// the window that was last opened or focused streams, and tells the others to stop.
const windows = new BroadcastChannel("hotledger.stream");
let mayStream = false;

function takeOverStreaming() {
  mayStream = true;
  windows.postMessage("taken");
}
windows.addEventListener("message", () => {
  mayStream = false;
});
addEventListener("focus", takeOverStreaming);

/**
 * Reports an account's changes, for as long as there is a stream, until the signal aborts.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(account: Account) => void} changed
 */
export async function watch(id, signal, changed) {
  if (!document.hidden) takeOverStreaming();
  while (!signal.aborted) {
    if (mayStream && !document.hidden) {
      await connect(`v1/stream?${new URLSearchParams({ account: id })}`, signal, changed);
    }
    await sleep(SECOND * (0.5 + Math.random()), signal);
  }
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
  windows.addEventListener("message", hangUp, { signal: connection.signal });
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
