import { byteLength } from "./encode.js";
import type { Refusal } from "./generated/schemas.js";
import { Failure, pause, refusal, refused } from "./retry.js";
import type { Expected, Subject } from "./subject.js";
import type { Request, Transport } from "./transport.js";

const MAX_BATCH = 10_000;
/** The service's 8 MiB, less room for what surrounds the items. */
const MAX_BATCH_BYTES = (8 << 20) - 64;

/** One request inside a batch, and what has become of it so far. */
export interface Item<T> {
  body: string;
  subject: Subject<T>;
  outcome?: T | Failure;
}

/** A route that answers a list of requests with a list of results and refusals. */
export interface Route {
  method: "POST" | "PATCH";
  path: string;
  /** The field of the body that has the requests. */
  field: string;
}

export const OPERATIONS: Route = { method: "POST", path: "/v1/batch", field: "operations" };
export const ACCOUNTS: Route = { method: "POST", path: "/v1/batch/accounts", field: "accounts" };
export const CHANGES: Route = { ...ACCOUNTS, method: "PATCH" };

/** Takes the leading items that one request can carry. */
export function takeFitting<I extends { body: string }>(items: I[], most = MAX_BATCH): I[] {
  let size = 0;
  const over = items.findIndex((item, i) => {
    size += byteLength(item.body) + 1;
    return i === most || size > MAX_BATCH_BYTES;
  });
  return items.splice(0, over < 0 ? items.length : over);
}

function answers<T extends object>(reply: T | Refusal, item: Item<T> | undefined): boolean {
  if (!item) return false;
  if ("error" in reply) return item.subject.matchesRefusal?.(reply.error) ?? true;
  return item.subject.matchesResult(reply);
}

/** Makes one attempt, and records its outcome in each item. */
export async function send<T extends object>(
  transport: Transport,
  route: Route,
  items: Item<T>[],
  signal?: AbortSignal,
): Promise<void> {
  const body = `{"${route.field}":[${items.map((item) => item.body).join()}]}`;
  // One stray result shows that the whole reply is another request's, its refusals included.
  const expected: Expected<{ results: (T | Refusal)[] }> = {
    matchesResult: ({ results }) => results.length === items.length && results.every((r, i) => answers(r, items[i])),
  };
  const request: Request = { method: route.method, path: route.path, body };
  const reply = await transport.attempt(request, signal, expected);
  for (const [i, item] of items.entries()) {
    if (reply instanceof Failure) {
      item.outcome = reply.after(item.outcome);
      continue;
    }
    const result = reply.results[i] as T | Refusal;
    item.outcome = "error" in result ? refused(result.error).of(request).after(item.outcome) : result;
  }
}

/** Sends the items that have no outcome until each has a verdict, or the attempts run out. */
export async function settle<T extends object>(
  transport: Transport,
  route: Route,
  items: Item<T>[],
  signal?: AbortSignal,
): Promise<void> {
  const pending = items.filter((item) => !item.outcome);
  while (pending.length > 0) {
    const stuck = await settlePart(transport, route, takeFitting(pending), signal);
    if (!stuck) continue;
    // The rest would wait as long again, and overtake those before them.
    const detail = `not sent, because an earlier part of the batch failed: ${stuck.error}`;
    const unsent = new Failure(refusal({ title: "Service Unavailable", status: 503, code: "unavailable", detail }));
    for (const item of pending.splice(0)) item.outcome = unsent;
  }
}

/** Retries one request's items. If some still have a transient failure when it gives up, it returns the first. */
async function settlePart<T extends object>(
  transport: Transport,
  route: Route,
  part: Item<T>[],
  signal?: AbortSignal,
): Promise<Failure | undefined> {
  let items = part;
  for (let tries = 1; ; tries++) {
    await send(transport, route, items, signal);
    const failed = items.filter((item): item is Item<T> & { outcome: Failure } => item.outcome instanceof Failure);
    // Failures after a transient one go again too: a debit may have been refused for want of the credit before it.
    const first = failed.findIndex((item) => item.outcome.transient);
    if (first < 0) return undefined;
    const again = failed.slice(first);
    // A rate limit lets a few through in each round, however many it takes.
    if (transport.attempts > 1 && again.length < items.length) tries = 1;
    const wait = again.reduce((longest, item) => Math.max(longest, item.outcome.wait), 0);
    if (!(await pause(transport, tries, wait, signal))) return again[0]?.outcome;
    items = again;
  }
}
