import { DoubtError, RefusalError, TransportError } from "./errors.js";
import { refused } from "./retry.js";
import { MAX_TIMER, onAbort, sleep } from "./signals.js";

const MAX_INTERVAL = 3_600_000;

/** Renews a hold three times in its lifetime, so that one renewal can fail. */
export class Renewer {
  readonly #lifetime: number;
  readonly #lost = new AbortController();
  readonly #stopped = new AbortController();
  readonly #stopListening: () => void;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(lifetime: number, caller: AbortSignal | undefined) {
    this.#lifetime = lifetime;
    if (caller?.aborted) this.#lost.abort(caller.reason);
    this.#stopListening = onAbort(caller, () => this.#lost.abort(caller?.reason));
  }

  /** Aborts when the hold can no longer be relied on, or the caller aborts. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Renews until `stop` is called. `since` is when the hold was last asked for. */
  async run(since: number, renew: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const stopped = this.#stopped.signal;
    this.#scheduleExpiry(since);
    while (!stopped.aborted) {
      await sleep(Math.min(this.#lifetime / 3, MAX_INTERVAL), stopped);
      const askedAt = performance.now();
      try {
        await renew(stopped);
        this.#scheduleExpiry(askedAt);
      } catch (error) {
        // If the last attempt was refused for good, so will the next renewal be, even if this one is in doubt.
        const last = error instanceof DoubtError ? error.cause : error;
        const refusedForGood = last instanceof RefusalError && !refused(last.problem).transient;
        if (refusedForGood && !stopped.aborted) this.#lost.abort(last);
      }
    }
  }

  stop(): void {
    this.#stopped.abort();
    this.#stopListening();
    clearTimeout(this.#expiry);
  }

  /** Counts from before the request and by the local clock, so it is never later than the service's expiry. */
  #scheduleExpiry(askedAt: number): void {
    if (this.#stopped.signal.aborted) return;
    const left = Math.max(0, askedAt + this.#lifetime - performance.now());
    const expire = () => this.#lost.abort(new TransportError("no renewal got through before the hold's time was up"));
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(expire, Math.min(left, MAX_TIMER));
  }
}
