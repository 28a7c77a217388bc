import { Problem } from "./api.js";
import { button, h, show } from "./dom.js";
import { FieldError } from "./field.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Review What is about to be sent, in words.
 * @property {Child[]} summary
 * @property {string} verb Labels the button that sends it.
 * @property {() => Promise<void>} send
 * @property {() => Promise<void>} [withdraw] Takes back an earlier attempt whose outcome is not known.
 * @property {boolean} [fixed] Whether the fields may no longer change it.
 */

/**
 * Opens a modal form of two steps: its fields, then a review of what they were read as.
 * Nothing is sent before that is confirmed. If sending fails it stays open, with the reason.
 * @param {Element} host
 * @param {object} content
 * @param {string} content.title
 * @param {Child[]} content.fields With none, it starts at the review.
 * @param {() => Review} content.review Throws if the fields make no sense.
 */
export function openDialog(host, { title, fields, review }) {
  const inputs = h("div", { class: "form" }, ...fields);
  const summary = h("div", { id: "review", class: "form", "aria-live": "polite" });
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
    const focused = next ? confirm : inputs.querySelector("input");
    focused?.focus();
  }

  /** @param {() => Promise<void>} write */
  async function run(write) {
    for (const each of buttons) each.disabled = true;
    const failed = await write().catch((/** @type {Error} */ reason) => reason);
    for (const each of buttons) each.disabled = false;
    if (!failed) return element.close();
    showStep(review());
    show(error, explain(failed));
  }

  /** @param {Error} failed */
  function explain(failed) {
    if (!(failed instanceof Problem)) return failed.message;
    if (!failed.refused) inDoubt = true;
    if (!inDoubt) return `Not applied: ${failed.message}.`;
    return `Not confirmed: ${failed.message}. It may have applied, and sending it again is safe.`;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (reviewed) return void run(reviewed.send);
    try {
      showStep(review());
    } catch (reason) {
      if (!(reason instanceof FieldError)) return show(error, /** @type {Error} */ (reason).message);
      reason.input.closest("details")?.setAttribute("open", "");
      reason.input.focus();
    }
  });
  // A held key or a double click must not carry on through the review.
  confirm.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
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
  showStep(fields.length ? undefined : review());
}
