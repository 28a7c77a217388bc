import { DoubtError, HotledgerError, RefusalError, TransportError } from "./errors.js";
import { refusals } from "./generated/refusals.js";
import type { Problem } from "./generated/schemas.js";
import { sleep } from "./signals.js";

const MAX_BACKOFF = 2000;

/** These rest on a committed row that rules the request out for ever, and so end a doubt. */
const FINAL = new Set(["key_voided", "key_reused", "already_applied", "account_exists"]);

export interface Policy {
  attempts: number;
  backoff: number;
  timeout: number;
}

/** How an attempt went wrong. */
export class Failure {
  readonly error: unknown;
  /** Another attempt may fare better, but not before `wait`. */
  readonly transient: boolean;
  /** This attempt, or one before it, may have been applied. */
  readonly doubt: boolean;
  readonly wait: number;

  constructor(error: unknown, { transient = false, doubt = false, wait = 0 } = {}) {
    this.error = error;
    this.transient = transient;
    this.doubt = doubt;
    this.wait = wait;
  }

  /** Gives the error the id of its request. */
  of(request: { id?: string }): Failure {
    if (this.error instanceof HotledgerError) this.error.requestId = request.id;
    return this;
  }

  /** Carries over the doubt of the attempt before. */
  after(earlier: unknown): Failure {
    const doubt = this.doubt || (earlier instanceof Failure && earlier.doubt);
    return new Failure(this.error, { transient: this.transient, doubt, wait: this.wait });
  }

  /** What a write that ends with this failure throws. That is the signal's reason if it aborted before sending. */
  writeError(account: string, key: string): unknown {
    const final = this.error instanceof RefusalError && FINAL.has(this.error.code);
    return this.doubt && !final ? new DoubtError(account, key, this.error) : this.error;
  }

  /** The same for an item of a batch, where the caller must be able to tell it from a result. */
  itemError(account: string, key: string): HotledgerError {
    const cause = this.writeError(account, key);
    return cause instanceof HotledgerError ? cause : new TransportError(`not applied: ${cause}`, { cause });
  }
}

export function refusal(problem: Problem): RefusalError {
  return new (refusals.get(problem.code) ?? RefusalError)(problem);
}

/**
 * The failure of an attempt that was turned away before its key was looked at. A browser resends a request by itself
 * when a connection breaks, and shows only the last reply, so there an unseen first try may have applied.
 */
export function turnedAway(error: HotledgerError, wait: number): Failure {
  const inBrowser = "document" in globalThis || "WorkerGlobalScope" in globalThis;
  return new Failure(error, { transient: true, doubt: inBrowser, wait });
}

export function refused(problem: Problem, wait = 0): Failure {
  const error = refusal(problem);
  // An item of a batch has no Retry-After, and limits count by the second.
  if (problem.code === "rate_limited") return turnedAway(error, Math.max(wait, 1000));
  if (problem.code === "unavailable" || problem.status === 408) return turnedAway(error, wait);
  const unknown = problem.status >= 500;
  return new Failure(error, { transient: unknown, doubt: unknown, wait });
}

/** The failure of an attempt whose reply did not arrive. */
export function lost(what: string): Failure {
  return new Failure(new TransportError(what), { transient: true, doubt: true });
}

/** Waits for the next attempt, or returns false at once if there is to be none. */
export async function pause(policy: Policy, tries: number, least: number, signal?: AbortSignal): Promise<boolean> {
  if (tries >= policy.attempts || least > policy.timeout) return false;
  const backoff = Math.min(policy.backoff * 2 ** Math.min(tries - 1, 30), MAX_BACKOFF);
  // Jitter keeps the callers of one outage from all coming back together.
  await sleep(Math.max(least, backoff / 2) + (Math.random() * backoff) / 2, signal);
  return true;
}

/** Returns the first success, or else the last failure. */
export async function retry<T>(
  policy: Policy,
  signal: AbortSignal | undefined,
  attempt: () => Promise<T | Failure>,
): Promise<T | Failure> {
  let last: Failure | undefined;
  for (let tries = 1; ; tries++) {
    const outcome = await attempt();
    if (!(outcome instanceof Failure)) return outcome;
    last = outcome.after(last);
    if (!last.transient) return last;
    const again = await pause(policy, tries, last.wait, signal);
    if (!again) return last;
  }
}
