// How much of the past is closed.

import { get } from "./api.js";
import { h, show } from "./dom.js";
import { card, failure, markAge, note } from "./parts.js";
import { poll } from "./poll.js";
import { formatTime, localZone, SECOND } from "./time.js";

/** @param {AbortSignal} signal */
export function lockCard(signal) {
  const body = h("div", {}, note("Loading…"));
  poll(signal, {
    every: 5 * SECOND,
    load: () => get("/v1/lock", {}),
    loaded: ({ before }) => show(body, before ? locked(before) : note("No period is locked.")),
    failed: (error) => show(body, failure(error)),
    aged: markAge(body),
  });
  return card("lock", "Lock", [], body);
}

/** @param {string} before */
function locked(before) {
  const time = h("b", {}, `${formatTime(before, localZone)} ${localZone}`);
  return h("p", {}, "Nothing can be dated before ", time, ", so reports up to then are final.");
}
