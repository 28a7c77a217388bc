import { apiKey } from "./api.js";
import { h } from "./dom.js";

/**
 * @param {boolean} refused Whether the last key was turned down.
 * @param {() => void} done
 */
export function signInPage(refused, done) {
  const input = h("input", {
    id: "key",
    type: "password",
    required: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
  });
  const form = h(
    "form",
    { id: "signin", class: "card form" },
    h("h1", {}, "Sign in"),
    h("p", { class: "muted" }, "This server needs an API key. It is kept in this tab until you close it."),
    h("label", { for: "key" }, "API key"),
    input,
    refused && h("p", { class: "bad", role: "alert" }, "The server does not know that key."),
    h("button", { class: "primary" }, "Sign in"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apiKey.set(input.value.trim());
    done();
  });
  return form;
}
