import { type Item, OPERATIONS, send, takeFitting } from "./batch.js";
import type { Result } from "./generated/schemas.js";
import { Failure } from "./retry.js";
import { onAbort } from "./signals.js";
import type { Transport } from "./transport.js";

/** More than one, so that a batch can be decided while the one before it commits. */
const REQUESTS = 4;
/** Keeps a caller from waiting behind a very long batch. */
const SIZE = 1000;

interface Call extends Item<Result> {
  done: (outcome: Result | Failure) => void;
}

/** Queues operations until a request is free to take them. It has no timer. */
export class Merger {
  readonly #waiting: Call[] = [];
  #senders = 0;

  constructor(readonly transport: Transport) {}

  /** Makes one attempt. Retries are the caller's, so that one rate-limited account holds up no other. */
  attempt(body: string, key: string, signal?: AbortSignal): Promise<Result | Failure> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(new Failure(signal.reason));
      const leave = (): void => {
        const place = this.#waiting.indexOf(call);
        if (place >= 0) this.#waiting.splice(place, 1);
        resolve(new Failure(signal?.reason, false, place < 0));
      };
      const done = (outcome: Result | Failure): void => {
        unlisten();
        resolve(outcome);
      };
      const call: Call = { body, name: key, done };
      const unlisten = onAbort(signal, leave);
      // The calls that are made in the same turn join this one before it leaves.
      if (this.#waiting.push(call) === 1) queueMicrotask(() => this.#dispatch());
    });
  }

  #dispatch(): void {
    while (this.#senders < REQUESTS && this.#waiting.length > 0) void this.#send(takeFitting(this.#waiting, SIZE));
  }

  async #send(calls: Call[]): Promise<void> {
    this.#senders++;
    // No one caller's signal may end a request that others share.
    await send(this.transport, OPERATIONS, calls);
    this.#senders--;
    for (const call of calls) call.done(call.outcome as Result | Failure);
    this.#dispatch();
  }
}
