// Streams an account's changes, in one window of the browser at a time.

import { service } from "./api.js";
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
      await follow(id, signal, changed);
    }
    await sleep(SECOND * (0.5 + Math.random()), signal);
  }
}

/**
 * Follows the stream until it fails, or until this window must give it up.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(account: Account) => void} changed
 */
async function follow(id, signal, changed) {
  const turn = new AbortController();
  const giveUp = () => turn.abort();
  windows.addEventListener("message", giveUp, { signal: turn.signal });
  document.addEventListener("visibilitychange", giveUp, { signal: turn.signal });
  const states = service({ timeout: SILENCE }).stream([id], { signal: AbortSignal.any([signal, turn.signal]) });
  try {
    for await (const account of states) changed(account);
  } catch {
    // The account is also read each second, and those reads say what is wrong.
  }
  giveUp();
}
