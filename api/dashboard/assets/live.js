import { accountPath, get, poll } from "./api.js";
import { watch } from "./stream.js";
import { SECOND } from "./time.js";
import { withBlockers } from "./verdict.js";

/** @import {Problem} from "./api.js" */
/** @import {Account} from "./types.js" */

/**
 * Keeps an account fresh. It is read each second, and between reads a stream,
 * where there is one, brings its changes sooner. The newer figure wins.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(account: Account) => void} changed
 * @param {(problem?: Problem) => void} read Is told the outcome of each read.
 * @returns {(account: Account) => void} Takes a state that was learned in another way.
 */
export function followAccount(id, signal, changed, read) {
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

  poll(signal, SECOND, async () => {
    const before = shown;
    const [account] = await withBlockers([await get(accountPath(id))]);
    // With nothing heard meanwhile, even a lower version is the present one: Redis may have lost entries.
    return shown && shown !== before && shown.version >= account.version ? { ...shown, blocker: account.blocker } : account;
  }, (account) => {
    if (!shown) watch(id, signal, offer);
    accept(account);
    read();
  }, read);
  return offer;
}
