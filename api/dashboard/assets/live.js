import { getAccount } from "./api.js";
import { poll } from "./poll.js";
import { watch } from "./stream.js";
import { SECOND } from "./time.js";
import { withBlockers } from "./verdict.js";

/** @import {Account} from "../types.js" */

/**
 * Keeps an account fresh. It is read each second, and between reads a stream,
 * where there is one, brings its changes sooner. The newer figure wins.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {object} listeners
 * @param {(account: Account) => void} listeners.changed
 * @param {(problem?: unknown) => void} listeners.afterRead It is told the outcome of each read.
 * @param {(since?: number) => void} listeners.aged
 * @returns {(account: Account) => void} Takes a state that was learned in another way.
 */
export function followAccount(id, signal, { changed, afterRead, aged }) {
  /** @type {Account | undefined} */
  let shown;

  /** @param {Account} account */
  function accept(account) {
    shown = account;
    changed(account);
  }

  /** @param {Account} account */
  function offer(account) {
    if (shown && account.version >= shown.version) accept({ ...account, blocker: shown.blocker });
  }

  async function load() {
    const before = shown;
    const [account] = await withBlockers([await getAccount(id)]);
    // If nothing newer came during the read, even a lower version is the present one: Redis may have lost entries.
    if (!shown || shown === before || shown.version < account.version) return account;
    return { ...shown, blocker: account.blocker };
  }

  poll(signal, {
    every: SECOND,
    load,
    loaded(account) {
      if (!shown) watch(id, signal, offer);
      accept(account);
      afterRead();
    },
    failed: afterRead,
    aged,
  });
  return offer;
}
