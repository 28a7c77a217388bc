import { v7 } from "uuid";
import { type Item, OPERATIONS, type Route, settle } from "./batch.js";
import { accountPath, encode, keyHeader } from "./encode.js";
import { DoubtError, type HotledgerError, RefusalError } from "./errors.js";
import type * as api from "./generated/schemas.js";
import { type Hold, type WithHoldRequest, type Worked, withHold } from "./holding.js";
import { Merger } from "./merge.js";
import { Failure, refusal, retry } from "./retry.js";
import { atomicSubject, operationSubject, type Subject } from "./subject.js";
import { type Config, type Request, Transport } from "./transport.js";

export interface CallOptions {
  /** Ends the call. A write that had already left then fails with a DoubtError. */
  signal?: AbortSignal | undefined;
}

/**
 * A request, and optionally its key. Name the key after the event that it pays for, and the operation applies once
 * even if your own process restarts and sends it again.
 */
export type Keyed<T> = T extends unknown ? Omit<T, "key"> & { key?: string | undefined } : never;

/** Returns a UUIDv7. Keys in time order keep the ledger's index fast. */
export function newKey(): string {
  return v7();
}

function keyed(operation: Keyed<api.Operation>): api.Operation {
  return { ...operation, key: operation.key ?? newKey() };
}

function encodeOperation(operation: api.Operation): string {
  accountPath(operation.account);
  keyHeader(operation.key);
  return encode(operation);
}

/** The part of a client that moves money. */
export class Operations {
  protected readonly transport: Transport;
  readonly #merger: Merger | undefined;

  /** Takes an address such as "http://127.0.0.1:8080". It does not connect yet. */
  constructor(url: string, config: Config = {}) {
    this.transport = new Transport(url, config);
    this.#merger = config.merge ? new Merger(this.transport) : undefined;
  }

  /** Takes an amount, in minor units, out of an account. */
  debit(account: string, request: Keyed<api.DebitRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "debit", account }, options);
  }

  /** Adds an amount. With `expires_at` or `priority` it is a grant. */
  credit(account: string, request: Keyed<api.CreditRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "credit", account }, options);
  }

  /** Moves an amount to another account. */
  transfer(account: string, request: Keyed<api.TransferRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "transfer", account }, options);
  }

  /** Reserves an amount. The result's key is the `ref` of a capture, renewal or release. */
  hold(account: string, request: Keyed<api.HoldRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "hold", account }, options);
  }

  /** Spends from a hold, by default all that is left, and frees the rest. */
  capture(account: string, request: Keyed<api.CaptureRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "capture", account }, options);
  }

  /** Frees all that is left of a hold. */
  release(account: string, request: Keyed<api.ReleaseRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "release", account }, options);
  }

  /** Books what a hold has used, and reserves anew. */
  renew(account: string, request: Keyed<api.RenewalRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "renewal", account }, options);
  }

  /** Gives back a debit or capture, by default all that is left of it. */
  refund(account: string, request: Keyed<api.RefundRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "refund", account }, options);
  }

  /** Changes the balance by a signed `amount`, or to `balance`. It is not spending. */
  adjust(account: string, request: Keyed<api.AdjustmentRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "adjustment", account }, options);
  }

  /** Takes a credit back. */
  revoke(account: string, request: Keyed<api.RevocationRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "revocation", account }, options);
  }

  /** Makes sure that the key `ref` never applies, or fails with an AlreadyAppliedError. */
  void(account: string, request: Keyed<api.VoidRequest>, options?: CallOptions): Promise<api.Result> {
    return this.apply({ ...request, type: "void", account }, options);
  }

  /**
   * Ends the doubt about a key by voiding it. It returns the operation if that had applied, and null if it had not
   * and now never will. After an error the doubt stands.
   */
  async resolve(account: string, key: string, options?: CallOptions): Promise<api.Result | null> {
    try {
      await this.void(account, { ref: key }, options);
      return null;
    } catch (error) {
      const applied = error instanceof RefusalError && error.code === "already_applied" && error.problem.operation;
      if (applied) return applied;
      // The caller's doubt is about its own key, not the void's.
      throw new DoubtError(account, key, error instanceof DoubtError ? error.cause : error);
    }
  }

  /**
   * Holds an amount, renews it while the work runs, then captures `hold.cost`. If only a part of that can be paid, it
   * charges the part and throws an UnpaidError.
   *
   * If the work throws, a cost that it had set is charged all the same, and otherwise the hold is released. The work's
   * error is passed on, with the property `chargeError` if the cost was not charged in full.
   */
  withHold<T>(
    account: string,
    request: WithHoldRequest,
    work: (hold: Hold) => T | Promise<T>,
    options: CallOptions = {},
  ): Promise<Worked<T>> {
    return withHold(this, account, request, work, options);
  }

  /** Sends any operation, under a new key if it has none. */
  async apply(given: Keyed<api.Operation>, { signal }: CallOptions = {}): Promise<api.Result> {
    const operation = keyed(given);
    const item = encodeOperation(operation);
    const { type, account, key, ...fields } = operation;
    const subject = operationSubject(operation);
    const merger = this.#merger;
    if (merger) return this.write(subject, signal, () => merger.attempt(item, subject, signal));
    const path = `${accountPath(account)}/${encodeURIComponent(type)}s`;
    const request: Request = { method: "POST", path, body: JSON.stringify(fields), key: keyHeader(key) };
    return this.write(subject, signal, () => this.transport.attempt(request, signal, subject));
  }

  /**
   * Applies any number of operations in order, and gives each one's result or error. One that fails for a transient
   * reason is retried, and may then apply after later ones. The refusals that followed it are retried with it.
   */
  batch(operations: Keyed<api.Operation>[], options?: CallOptions): Promise<(api.Result | HotledgerError)[]> {
    const kind = { encode: encodeOperation, subject: operationSubject };
    return this.writeEach(OPERATIONS, operations.map(keyed), kind, options);
  }

  /** Applies all the operations or none. A refusal's `problem.index` says which was at fault. */
  async atomic(given: Keyed<api.Operation>[], { signal }: CallOptions = {}): Promise<api.Result[]> {
    const operations = given.map(keyed);
    const [first] = operations;
    if (!first) return [];
    const items = operations.map((operation, index) => {
      try {
        return encodeOperation(operation);
      } catch (error) {
        throw error instanceof RefusalError ? refusal({ ...error.problem, index }) : error;
      }
    });
    const request: Request = { method: "POST", path: OPERATIONS.path, body: `{"operations":[${items}],"atomic":true}` };
    const subject = atomicSubject(operationSubject(first), operations.map(operationSubject));
    const reply = await this.write(subject, signal, () => this.transport.attempt(request, signal, subject));
    return reply.results;
  }

  /** Retries a write, and throws its refusal or its doubt. */
  protected async write<T>(
    subject: Subject<T>,
    signal: AbortSignal | undefined,
    attempt: () => Promise<T | Failure>,
  ): Promise<T> {
    const outcome = await retry(this.transport, signal, attempt);
    if (outcome instanceof Failure) throw outcome.writeError(subject.account, subject.key);
    return outcome;
  }

  /** Sends any number of writes in batches, and gives each one's result or error. */
  protected async writeEach<R, T extends object>(
    route: Route,
    requests: R[],
    kind: { encode: (request: R) => string; subject: (request: R) => Subject<T> },
    { signal }: CallOptions = {},
  ): Promise<(T | HotledgerError)[]> {
    const items = requests.map((request): Item<T> => {
      const subject = kind.subject(request);
      try {
        return { subject, body: kind.encode(request) };
      } catch (error) {
        return { subject, body: "", outcome: new Failure(error) };
      }
    });
    await settle(this.transport, route, items, signal);
    return items.map(({ outcome, subject }) =>
      outcome instanceof Failure ? outcome.itemError(subject.account, subject.key) : (outcome as T),
    );
  }
}
