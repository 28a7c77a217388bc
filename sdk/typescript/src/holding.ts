import { invalid } from "./encode.js";
import { DoubtError, RefusalError, UnpaidError } from "./errors.js";
import type { CaptureRequest, HoldRequest, Result } from "./generated/schemas.js";
import type { CallOptions, Keyed, Operations } from "./operations.js";
import { Renewer } from "./renewer.js";

export type WithHoldRequest = Keyed<HoldRequest> & {
  /**
   * Books a cost that is above the hold, or comes after its expiry, even if funds or caps do not allow it. The API key
   * must be allowed to force.
   */
  force?: boolean;
};

/** What the work sees of its hold. */
export interface Hold {
  readonly key: string;
  /** What is reserved, which `partial` may have made less than was asked for. */
  readonly amount: number;
  /** Aborts when the work should stop: a renewal was refused, none got through in time, or the caller aborted. */
  readonly signal: AbortSignal;
  /**
   * What to charge. Once it is set, it is charged whether the work returns or throws. Until then it reads as `amount`,
   * which is charged only if the work returns. Setting anything but a whole number from 0 up throws.
   */
  cost: number;
  /** Reserves more, so that `amount` is at least this much. A refusal is thrown, and leaves the hold as it was. */
  raiseTo(amount: number): Promise<void>;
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
  const askedAt = performance.now();
  const held = await client.hold(account, request, options);
  const hold = new RunningHold(client, held, { force, signal: options.signal });
  let value: T;
  try {
    await hold.start(askedAt);
    value = await work(hold);
  } catch (error) {
    await hold.closeAfter(error);
    throw error;
  }
  return { value, result: await hold.close(hold.cost) };
}

function checkAmount(name: string, amount: number): void {
  if (!Number.isSafeInteger(amount) || amount < 0) {
    throw invalid(`${name} must be a whole number of minor units from 0 up, not the ${typeof amount} ${amount}`);
  }
}

class RunningHold implements Hold {
  readonly key: string;
  readonly #client: Operations;
  readonly #held: Result;
  readonly #force: boolean | undefined;
  readonly #renewer: Renewer;
  #amount: number;
  #cost: number | undefined;
  /** Raises run one at a time, since a smaller one that landed last would shrink the hold. */
  #lastRaise: Promise<unknown> = Promise.resolve();

  constructor(client: Operations, held: Result, options: CallOptions & { force: boolean | undefined }) {
    this.key = held.key;
    this.#client = client;
    this.#held = held;
    this.#force = options.force;
    this.#amount = held.amount;
    const lifetime = Date.parse(held.expires_at ?? "") - Date.parse(held.at);
    this.#renewer = new Renewer(lifetime, options.signal);
  }

  get amount(): number {
    return this.#amount;
  }

  get signal(): AbortSignal {
    return this.#renewer.signal;
  }

  get cost(): number {
    return this.#cost ?? this.#amount;
  }

  set cost(cost: number) {
    checkAmount("cost", cost);
    this.#cost = cost;
  }

  async raiseTo(amount: number): Promise<void> {
    checkAmount("amount", amount);
    const raise = this.#lastRaise.then(async () => {
      if (amount <= this.#amount) return;
      await this.#client.renew(this.#held.account, { ref: this.key, amount }, { signal: this.signal });
      this.#amount = amount;
    });
    this.#lastRaise = raise.catch(() => {});
    await raise;
  }

  /** Starts the renewals of a hold that was asked for at the given time. */
  async start(askedAt: number): Promise<void> {
    const renew = (signal: AbortSignal) => this.#client.renew(this.#held.account, { ref: this.key }, { signal });
    let since = askedAt;
    if (this.#held.replayed) {
      // A replayed hold may have been closed long ago, and then nothing would pay for the work.
      since = performance.now();
      const renewed = await renew(this.signal);
      this.#amount = renewed.reserved ?? 0;
    }
    void this.#renewer.run(since, renew);
  }

  /** Closes the hold of work that threw. The work's error is the one to report, so a failure is attached to it. */
  async closeAfter(workError: unknown): Promise<void> {
    try {
      await this.close(this.#cost ?? 0);
    } catch (chargeError) {
      // With nothing to charge, a failure costs nothing: a hold that is not released expires.
      if (this.#cost) Reflect.set(Object(workError), "chargeError", chargeError);
    }
  }

  /** Charges a cost and frees the rest. It takes no signal, since work that is done must be paid for. */
  async close(cost: number): Promise<Result> {
    this.#renewer.stop();
    if (cost === 0) return this.#client.release(this.#held.account, { ref: this.key });

    const whole = await this.#capture({ amount: cost, force: this.#force });
    if (!(whole instanceof Error)) return whole;

    const result = whole instanceof RefusalError ? await this.#captureWhatCanBePaid(cost) : undefined;
    if (result?.amount === cost) return result;
    throw new UnpaidError({ account: this.#held.account, key: this.key, cost, result, cause: whole });
  }

  async #captureWhatCanBePaid(cost: number): Promise<Result | undefined> {
    let outcome = await this.#capture({ amount: cost, partial: true });
    if (outcome instanceof RefusalError && cost > this.#amount) {
      // A freeze or a schedule refuses even a part of the excess, but never what the hold covers.
      outcome = await this.#capture({ amount: this.#amount });
    }
    return outcome instanceof Error ? undefined : outcome;
  }

  /** Returns the error of a capture that is known not to have applied, and throws a doubt. */
  async #capture(request: Omit<CaptureRequest, "ref">): Promise<Result | Error> {
    try {
      return await this.#client.capture(this.#held.account, { ...request, ref: this.key });
    } catch (error) {
      if (error instanceof DoubtError) throw error;
      return error as Error;
    }
  }
}
