import { type Item, OPERATIONS, send, takeFitting } from "./batch.js";
import type { Result } from "./generated/schemas.js";
import { Failure } from "./retry.js";
import { onAbort } from "./signals.js";
import type { Subject } from "./subject.js";
import type { Transport } from "./transport.js";

/** More than one, so that a batch can be decided while the one before it commits. */
const MAX_REQUESTS = 4;
/** Keeps a caller from waiting behind a very long batch. */
const MAX_BATCH = 1000;

interface Call extends Item<Result> {
  done: (outcome: Result | Failure) => void;
}

/** Client-side batching: queues operations until a request is free to take them. It has no timer. */
export class Merger {
  readonly #waiting: Call[] = [];
  #requestsInFlight = 0;

  constructor(readonly transport: Transport) {}

  /** Makes one attempt. Retries are the caller's, so that one rate-limited account holds up no other. */
  attempt(body: string, subject: Subject<Result>, signal?: AbortSignal): Promise<Result | Failure> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(new Failure(signal.reason));
      const leave = (): void => {
        const place = this.#waiting.indexOf(call);
        const sent = place < 0;
        if (!sent) this.#waiting.splice(place, 1);
        resolve(new Failure(signal?.reason, { doubt: sent }));
      };
      const done = (outcome: Result | Failure): void => {
        stopListening();
        resolve(outcome);
      };
      const call: Call = { body, subject, done };
      const stopListening = onAbort(signal, leave);
      this.#waiting.push(call);
      // The calls that are made in the same turn join this one before it leaves.
      if (this.#waiting.length === 1) queueMicrotask(() => this.#dispatch());
    });
  }

  #dispatch(): void {
    while (this.#requestsInFlight < MAX_REQUESTS && this.#waiting.length > 0)
      void this.#send(takeFitting(this.#waiting, MAX_BATCH));
  }

  async #send(calls: Call[]): Promise<void> {
    this.#requestsInFlight++;
    // No one caller's signal may end a request that others share.
    await send(this.transport, OPERATIONS, calls);
    this.#requestsInFlight--;
    for (const call of calls) call.done(call.outcome as Result | Failure);
    this.#dispatch();
  }
}
