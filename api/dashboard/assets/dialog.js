import { isRefusal, reasonOf } from "./api.js";
import { button, h, show } from "./dom.js";
import { FieldError } from "./field.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Review What is about to be sent, in words.
 * @property {Child[]} summary
 * @property {string} verb Labels the button that sends it.
 * @property {() => Promise<void>} send
 * @property {() => Promise<void>} [withdraw] Takes back an earlier attempt whose outcome is not known.
 * @property {boolean} [changesOnFailure] Whether it must be made anew after a failure.
 * @property {boolean} [fixed] Whether the fields may no longer change it.
 */

/** A failure to send whose message already says all that the reader needs. */
export class Explained extends Error {}

/**
 * Opens a modal form of two steps: its fields, then a review of what they were read as.
 * Nothing is sent before that is confirmed. If sending fails it stays open, with the reason.
 * @param {Element} host
 * @param {object} content
 * @param {string} content.title
 * @param {Child[]} content.fields With none, it starts at the review.
 * @param {() => Review | Promise<Review>} content.review Throws if the fields make no sense.
 */
export function openDialog(host, { title, fields, review }) {
  const inputs = h("div", { class: "form" }, ...fields);
  const summary = h("div", { id: "review", class: "form", tabindex: -1 });
  const error = h("p", { id: "dialog-error", class: "bad", role: "alert" });
  const cancel = button("Cancel", () => element.close());
  const back = button("Back", () => showStep(), { id: "back" });
  const withdraw = button("Withdraw it", () => reviewed?.withdraw && run(reviewed.withdraw), { id: "withdraw" });
  const confirm = h("button", { id: "confirm", class: "primary" });
  const buttons = [cancel, back, withdraw, confirm];
  const footer = h("footer", {}, error, h("div", { class: "tools" }, ...buttons));
  const heading = h("h2", { id: "dialog-title" }, title);
  const form = h("form", { class: "form", novalidate: true }, heading, inputs, summary, footer);
  const element = h("dialog", { "aria-labelledby": "dialog-title" }, form);

  /** @type {Review | undefined} */
  let reviewed;
  /** Once an attempt may have applied, the refusal of a later one does not prove that nothing has. */
  let inDoubt = false;

  /** @param {Review} [next] With none, the fields are shown. */
  function showStep(next) {
    reviewed = next;
    inputs.hidden = Boolean(next);
    summary.hidden = !next;
    back.hidden = !next || Boolean(next.fixed) || !fields.length;
    withdraw.hidden = !next?.withdraw;
    show(error);
    show(summary, ...(next?.summary ?? []));
    show(confirm, next?.verb ?? "Review");
    // The review takes the focus, and not its button, so that a second press of Enter sends nothing.
    if (next) return summary.focus();
    const first = inputs.querySelector("input");
    first?.focus();
    // What is typed then replaces an amount that the form has offered, and is not put before it.
    first?.select();
  }

  /** @param {boolean} busy */
  function setBusy(busy) {
    for (const each of buttons) each.disabled = busy;
    // A review may wait for the service, and must then still be of what the fields hold.
    inputs.inert = busy;
  }

  async function showReview() {
    setBusy(true);
    try {
      const next = await review();
      setBusy(false);
      showStep(next);
    } catch (reason) {
      setBusy(false);
      showStep();
      if (!(reason instanceof FieldError)) return show(error, /** @type {Error} */ (reason).message);
      reason.input.closest("details")?.setAttribute("open", "");
      reason.input.focus();
    }
  }

  /** @param {() => Promise<void>} write */
  async function run(write) {
    setBusy(true);
    try {
      await write();
      element.close();
    } catch (failed) {
      if (reviewed?.changesOnFailure) await showReview();
      setBusy(false);
      summary.focus();
      show(error, explain(failed));
    }
  }

  /** @param {unknown} failed */
  function explain(failed) {
    if (failed instanceof Explained) return failed.message;
    if (!isRefusal(failed)) inDoubt = true;
    if (!inDoubt) return `Not applied: ${reasonOf(failed)}.`;
    return `Not confirmed: ${reasonOf(failed)}. It may have applied, and sending it again is safe.`;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (confirm.disabled) return;
    if (reviewed) run(reviewed.send);
    else showReview();
  });
  // A double click must not carry on through the review.
  confirm.addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
  });
  // Esc must not close the dialog while a write is under way.
  element.addEventListener("cancel", (event) => {
    if (cancel.disabled) event.preventDefault();
  });
  element.addEventListener("close", () => element.remove());
  host.append(element);
  element.showModal();
  if (fields.length) showStep();
  else showReview();
}
