import { byteLength } from "./encode.js";
import type { Problem } from "./generated/schemas.js";
import { Failure, lost, pause, refused } from "./retry.js";
import type { Transport } from "./transport.js";

const MAX_BATCH = 10_000;
/** The service's 8 MiB, less room for what surrounds the items. */
const MAX_BATCH_BYTES = (8 << 20) - 64;

/** One request inside a batch, and what has become of it so far. */
export interface Item<T> {
  body: string;
  /** What its result must be about: a key, or an account's id. */
  name: string;
  outcome?: T | Failure;
}

/** A route that answers a list of requests with a list of results and refusals. */
export interface Route {
  path: string;
  list: string;
  name: string;
}

export const OPERATIONS: Route = { path: "/v1/batch", list: "operations", name: "key" };
export const ACCOUNTS: Route = { path: "/v1/batch/accounts", list: "accounts", name: "id" };

/** Takes the leading items that one request can carry. */
export function takeFitting<I extends Item<unknown>>(items: I[], most = MAX_BATCH): I[] {
  let size = 0;
  const over = items.findIndex((item, i) => {
    size += byteLength(item.body) + 1;
    return i === most || size > MAX_BATCH_BYTES;
  });
  return items.splice(0, over < 0 ? items.length : over);
}

/** Makes one attempt, and records its outcome in each item. */
export async function send<T>(to: Transport, route: Route, items: Item<T>[], signal?: AbortSignal): Promise<void> {
  const body = `{"${route.list}":[${items.map((item) => item.body).join()}]}`;
  const reply = await to.attempt<{ results: (Record<string, unknown> | null)[] }>(
    { method: "POST", path: route.path, body },
    signal,
    ({ results }) => results.length === items.length,
  );
  const outcomeOf = (item: Item<T>, i: number): T | Failure => {
    if (reply instanceof Failure) return reply;
    const result = reply.results[i];
    if (result?.error) return refused(result.error as Problem);
    return result?.[route.name] === item.name ? (result as T) : lost(`the result for "${item.name}" is about another`);
  };
  for (const [i, item] of items.entries()) {
    const outcome = outcomeOf(item, i);
    item.outcome = outcome instanceof Failure ? outcome.after(item.outcome) : outcome;
  }
}

/** Sends the items that have no outcome until each has a verdict, or the attempts run out. */
export async function settle<T>(to: Transport, route: Route, items: Item<T>[], signal?: AbortSignal): Promise<void> {
  const pending = items.filter((item) => !item.outcome);
  while (pending.length > 0) {
    const stuck = await settlePart(to, route, takeFitting(pending), signal);
    if (!stuck) continue;
    // The rest would wait as long again, and overtake those before them.
    const detail = `not sent, because an earlier part of the batch failed: ${stuck.error}`;
    const unsent = refused({ title: "Service Unavailable", status: 503, code: "unavailable", detail });
    for (const item of pending.splice(0)) item.outcome = unsent;
  }
}

/** Returns the failure, if it leaves an item with a passing one. */
async function settlePart<T>(
  to: Transport,
  route: Route,
  part: Item<T>[],
  signal?: AbortSignal,
): Promise<Failure | undefined> {
  for (let tries = 1, items = part; ; tries++) {
    await send(to, route, items, signal);
    const failed = items.filter((item): item is Item<T> & { outcome: Failure } => item.outcome instanceof Failure);
    // Failures after a passing one go again too: a debit may have been refused for want of the credit before it.
    const first = failed.findIndex((item) => item.outcome.transient);
    if (first < 0) return undefined;
    const again = failed.slice(first);
    // A rate limit lets a few through in each round, however many it takes.
    if (to.attempts > 1 && again.length < items.length) tries = 1;
    const wait = again.reduce((longest, item) => Math.max(longest, item.outcome.wait), 0);
    if (!(await pause(to, tries, wait, signal))) return again[0]?.outcome;
    items = again;
  }
}
