import type { ErrorCode, Problem, Result } from "./generated/schemas.js";

/**
 * Every error of this package. A write that fails with any but a {@link DoubtError} was not applied by that call.
 * An {@link UnpaidError} says how much of a cost was charged.
 */
export class HotledgerError extends Error {
  override name = "HotledgerError";
  /** Names the last attempt in the service's log. There is none if the client refused the call itself. */
  requestId: string | undefined;

  constructor(message?: string, options?: ErrorOptions) {
    super(message, options);
    this.requestId = options?.cause instanceof HotledgerError ? options.cause.requestId : undefined;
  }
}

/** The service said no. Each code has a subclass, such as InsufficientFundsError. */
export class RefusalError extends HotledgerError {
  override name = "RefusalError";
  readonly code: ErrorCode;
  /** The whole reply, with figures such as `available` and `retry_at`. */
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(`${problem.code}: ${problem.detail}`);
    this.code = problem.code;
    this.problem = problem;
  }
}

/** The service could not be reached, or something else answered in its place. */
export class TransportError extends HotledgerError {
  override name = "TransportError";
}

/**
 * A write may or may not have been applied. Send it again under the same key, or end the doubt with `resolve`.
 * `cause` is how the last attempt failed. It is no verdict, since an earlier attempt may still be on its way.
 */
export class DoubtError extends HotledgerError {
  override name = "DoubtError";
  readonly account: string;
  /** The operation, or the first of an atomic batch. It is empty for the creation or change of an account. */
  readonly key: string;

  constructor(account: string, key: string, cause: unknown) {
    const advice = key
      ? `key ${JSON.stringify(key)} may have been applied to account "${account}"; resend or resolve it`
      : `the request about account "${account}" may have been applied; send it again`;
    super(`${advice} (last failure: ${cause})`, { cause });
    this.account = account;
    this.key = key;
  }
}

/** `withHold` charged less than the work's cost. `cause` is why the whole could not be charged. */
export class UnpaidError extends HotledgerError {
  override name = "UnpaidError";
  readonly account: string;
  /** The key of the hold. */
  readonly key: string;
  readonly charged: number;
  readonly unpaid: number;
  /** The capture that charged a part and closed the hold, if there was one. */
  readonly result: Result | undefined;

  constructor(details: { account: string; key: string; cost: number; result: Result | undefined; cause: unknown }) {
    const { account, key, cost, result, cause } = details;
    const charged = result?.amount ?? 0;
    super(`${cost - charged} of a cost of ${cost} was not charged to account "${account}" (${cause})`, { cause });
    this.account = account;
    this.key = key;
    this.charged = charged;
    this.unpaid = cost - charged;
    this.result = result;
  }
}

/** A webhook is not signed with the secret, or is too old. */
export class WebhookError extends HotledgerError {
  override name = "WebhookError";
}
