import { apiKey } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { nameOf, unconfirmed } from "./unconfirmed.js";

/** Forgets the key, and loads the page anew, so that nothing which the key has read is left in memory. */
export function endSession() {
  apiKey.forget();
  location.reload();
}

/**
 * Signing out also forgets the key's unconfirmed payments, so it first warns of them.
 * @param {Element} host
 */
export function signOut(host) {
  const payments = unconfirmed.all();
  async function send() {
    for (const payment of payments) unconfirmed.forget(payment);
    history.replaceState(null, "", "#/");
    endSession();
  }
  if (!payments.length) return void send();

  const doubts = payments.map((payment) => {
    const { account, key } = payment.operation;
    return h("p", { class: "warn" }, `A ${nameOf(payment)} for ${account} is not confirmed. Its key is ${key}.`);
  });
  const advice =
    "Signing out forgets this, and sending it anew could then pay twice. " +
    "To be safe, cancel and settle it on the account's page.";
  openDialog(host, {
    title: "Sign out?",
    fields: [],
    review: () => ({ verb: "Sign out anyway", summary: [...doubts, h("p", {}, advice)], send }),
  });
}
