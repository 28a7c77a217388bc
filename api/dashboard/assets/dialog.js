import { button, h, show } from "./dom.js";
import { FieldError } from "./field.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Review What is about to be sent, in words.
 * @property {Child[]} summary
 * @property {string} verb Labels the button that sends it.
 * @property {() => Promise<void>} send
 * @property {boolean} [fixed] Whether the fields may no longer change it.
 */

/**
 * Opens a modal form of two steps: its fields, then a review of what they were read as.
 * Nothing is sent before that is confirmed. If sending fails it stays open, with the reason.
 * @param {Element} host
 * @param {string} title
 * @param {Child[]} fields With none, it starts at the review.
 * @param {() => Review} review Throws if the fields make no sense.
 */
export function openDialog(host, title, fields, review) {
  const inputs = h("div", { class: "form" }, ...fields);
  const summary = h("div", { id: "review", class: "form", "aria-live": "polite" });
  const error = h("p", { id: "dialog-error", class: "bad", role: "alert" });
  const cancel = button("Cancel", () => element.close());
  const back = button("Back", () => turn(), { id: "back" });
  const confirm = h("button", { id: "confirm", class: "primary" });
  const form = h("form", { class: "form", novalidate: true },
    h("h2", { id: "dialog-title" }, title), inputs, summary, h("footer", {}, error, h("div", { class: "tools" }, cancel, back, confirm)));
  const element = h("dialog", { "aria-labelledby": "dialog-title" }, form);
  /** @type {Review | undefined} */
  let step;

  /** @param {Review} [next] */
  function turn(next) {
    step = next;
    inputs.hidden = Boolean(step);
    summary.hidden = !step;
    back.hidden = !step || Boolean(step.fixed) || !fields.length;
    show(error);
    show(summary, ...(step?.summary ?? []));
    show(confirm, step?.verb ?? "Review");
    (step ? confirm : inputs.querySelector("input"))?.focus();
  }

  /** @param {Review} reviewed */
  async function send(reviewed) {
    confirm.disabled = cancel.disabled = back.disabled = true;
    const failed = await reviewed.send().catch((/** @type {Error} */ reason) => reason);
    confirm.disabled = cancel.disabled = back.disabled = false;
    if (!failed) return element.close();
    turn(review());
    show(error, failed.message);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (step) return void send(step);
    try {
      turn(review());
    } catch (reason) {
      if (!(reason instanceof FieldError)) return show(error, /** @type {Error} */ (reason).message);
      reason.input.closest("details")?.setAttribute("open", "");
      reason.input.focus();
    }
  });
  // A held key or a double click must not carry on through the review.
  confirm.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  confirm.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  element.addEventListener("close", () => element.remove());
  element.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  host.append(element);
  element.showModal();
  turn(fields.length ? undefined : review());
}
