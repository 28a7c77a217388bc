import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { WebhookError } from "./errors.js";
import type { Event } from "./generated/schemas.js";

/** The Headers of fetch, or Node's `headers` or `headersDistinct`. */
type WebhookHeaders = Headers | Record<string, string | string[] | undefined>;

/**
 * Returns the event of a webhook that is signed with the secret and under five minutes old, or throws a WebhookError.
 * The body must be as it arrived, not parsed and written again. Later releases may add types of event.
 */
export function verifyWebhook(body: string | Uint8Array, headers: WebhookHeaders, secret: string): Event {
  try {
    return new Webhook(secret).verify(body, plainHeaders(headers)) as Event;
  } catch (cause) {
    throw cause instanceof WebhookVerificationError ? new WebhookError(cause.message, { cause }) : cause;
  }
}

/** The library takes an object with one string for each name. Spaces are what separates several signatures. */
function plainHeaders(headers: WebhookHeaders): Record<string, string> {
  const pairs = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  return Object.fromEntries(pairs.map(([name, values]) => [name, [values ?? []].flat().join(" ")]));
}
