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
  constructor(
    readonly error: unknown,
    /** Another attempt may fare better, but not before `wait`. */
    readonly transient = false,
    /** This attempt, or one before it, may have been applied. */
    readonly doubt = false,
    readonly wait = 0,
  ) {}

  /** Carries over the doubt of the attempt before. */
  after(earlier: unknown): Failure {
    const doubt = this.doubt || (earlier instanceof Failure && earlier.doubt);
    return new Failure(this.error, this.transient, doubt, this.wait);
  }

  /** The error of a write that ends with this failure. */
  verdict(account: string, key: string): unknown {
    const final = this.error instanceof RefusalError && FINAL.has(this.error.code);
    return this.doubt && !final ? new DoubtError(account, key, this.error) : this.error;
  }

  /** The same as a value, for an item of a batch. */
  outcome(account: string, key: string): HotledgerError {
    const cause = this.verdict(account, key);
    return cause instanceof HotledgerError ? cause : new TransportError(`not applied: ${cause}`, { cause });
  }
}

export function refusal(problem: Problem): RefusalError {
  return new (refusals.get(problem.code) ?? RefusalError)(problem);
}

export function refused(problem: Problem, wait = 0): Failure {
  const error = refusal(problem);
  // An item of a batch has no Retry-After, and limits count by the second.
  if (problem.code === "rate_limited") return new Failure(error, true, false, Math.max(wait, 1000));
  if (problem.code === "unavailable" || problem.status === 408) return new Failure(error, true, false, wait);
  return new Failure(error, problem.status >= 500, problem.status >= 500, wait);
}

export function lost(what: string, cause?: unknown): Failure {
  return new Failure(new TransportError(what, { cause }), true, true);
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
    if (!last.transient || !(await pause(policy, tries, last.wait, signal))) return last;
  }
}
