import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { WebhookError } from "./errors.js";
import type { Event } from "./generated/schemas.js";

/**
 * Returns the event of a webhook that is signed with the secret and under five minutes old, or throws a WebhookError.
 * The body must be as it arrived, not parsed and written again. Later releases may add types of event.
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Event {
  // The library takes a plain object, as Node gives, and not the Headers of fetch.
  const signed = Symbol.iterator in headers ? Object.fromEntries(headers as Headers) : headers;
  try {
    return new Webhook(secret).verify(body, signed as Record<string, string>) as Event;
  } catch (cause) {
    throw cause instanceof WebhookVerificationError ? new WebhookError(cause.message, { cause }) : cause;
  }
}
