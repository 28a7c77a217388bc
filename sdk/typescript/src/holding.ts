import { DoubtError, RefusalError, TransportError } from "./errors.js";
import type { HoldRequest, Result } from "./generated/schemas.js";
import type { CallOptions, Keyed, Operations } from "./operations.js";
import { refused } from "./retry.js";
import { MAX_TIMER, onAbort, sleep } from "./signals.js";

const MAX_INTERVAL = 3_600_000;

export type WithHoldRequest = Keyed<HoldRequest> & {
  /** Books a cost that is above the hold, or comes after its expiry, even if funds or caps do not allow it. */
  force?: boolean;
};

/** What the work sees of its hold. */
export interface Hold {
  readonly key: string;
  /** What is reserved, which `partial` may have made less than was asked for. */
  readonly amount: number;
  /** Aborts when the work should stop: a renewal was refused, none got through in time, or the caller aborted. */
  readonly signal: AbortSignal;
  /** What to capture when the work returns. It starts as `amount`, and 0 releases the hold. */
  cost: number;
}

/** The work's value, and the capture or release that closed its hold. */
export interface Worked<T> {
  value: T;
  result: Result;
}

export async function withHold<T>(
  client: Operations,
  account: string,
  { force, ...request }: WithHoldRequest,
  work: (hold: Hold) => T | Promise<T>,
  options: CallOptions,
): Promise<Worked<T>> {
  const asked = performance.now();
  const held = await client.hold(account, request, options);
  const ref = held.key;
  const keeper = new Keeper(Date.parse(held.expires_at ?? "") - Date.parse(held.at), options.signal);
  const hold: Hold = { key: ref, amount: held.amount, signal: keeper.signal, cost: held.amount };
  let value: T;
  try {
    // A replayed hold may have been closed long ago, and then nothing would pay for the work.
    const since = held.replayed ? performance.now() : asked;
    if (held.replayed) await client.renew(account, { ref }, options);
    void keeper.keep(since, (signal) => client.renew(account, { ref }, { signal }));
    value = await work(hold);
  } catch (error) {
    keeper.stop();
    // The work's error is the one to report, and a hold that is not released expires.
    await client.release(account, { ref }).catch(() => {});
    throw error;
  }
  keeper.stop();
  // A capture with no amount would take the whole hold.
  const amount = hold.cost ?? Number.NaN;
  // The work is done, so the caller's signal must not keep it from being paid for.
  const closing = amount === 0 ? client.release(account, { ref }) : client.capture(account, { ref, amount, force });
  return { value, result: await closing };
}

/** Renews a hold three times in its lifetime, so that one renewal can fail. */
class Keeper {
  readonly #lost = new AbortController();
  readonly #stopped = new AbortController();
  readonly #unlisten: () => void;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly lifetime: number,
    caller: AbortSignal | undefined,
  ) {
    if (caller?.aborted) this.#lost.abort(caller.reason);
    this.#unlisten = onAbort(caller, () => this.#lost.abort(caller?.reason));
  }

  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  async keep(since: number, renew: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const stopped = this.#stopped.signal;
    this.#lastsFrom(since);
    while (!stopped.aborted) {
      await sleep(Math.min(this.lifetime / 3, MAX_INTERVAL), stopped);
      const asked = performance.now();
      try {
        await renew(stopped);
        this.#lastsFrom(asked);
      } catch (error) {
        // In doubt or not, a renewal that ends in a refusal is not to be had.
        const last = error instanceof DoubtError ? error.cause : error;
        if (last instanceof RefusalError && !refused(last.problem).transient && !stopped.aborted)
          this.#lost.abort(last);
      }
    }
  }

  stop(): void {
    this.#stopped.abort();
    this.#unlisten();
    clearTimeout(this.#expiry);
  }

  /** Counts from before the request and by the local clock, so it is never later than the service's expiry. */
  #lastsFrom(asked: number): void {
    if (this.#stopped.signal.aborted) return;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(
      () => this.#lost.abort(new TransportError("no renewal got through before the hold's time was up")),
      Math.min(Math.max(0, asked + this.lifetime - performance.now()), MAX_TIMER),
    );
  }
}
