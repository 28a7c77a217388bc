import { ACCOUNTS, CHANGES } from "./batch.js";
import { accountPath, encode, withQuery } from "./encode.js";
import type { HotledgerError } from "./errors.js";
import type { operations } from "./generated/openapi.js";
import type * as api from "./generated/schemas.js";
import { type CallOptions, Operations } from "./operations.js";
import { Failure, retry } from "./retry.js";
import type { Route, RouteParameters, RouteReply } from "./routes.js";
import { events } from "./stream.js";
import { accountSubject, type Expected, keySubject } from "./subject.js";
import type { Request } from "./transport.js";

const MAX_PAGE = 1000;
const MAX_USAGE_PAGE = 50_000;
const MAX_FEED_WAIT = 30_000;

/** The query parameters of a route. A list's `limit` is the size of a page, not of the list. */
export type Query<Id extends keyof operations> = NonNullable<operations[Id]["parameters"]["query"]>;

export type FeedQuery = Omit<Query<"feed">, "wait"> & {
  /** Waits for new entries instead of ending, and gives a page, perhaps empty, at least every 30 s. */
  follow?: boolean;
};

/** A client of a hotledger service. Every operation has a key and is retried under it, so it applies at most once. */
export class Hotledger extends Operations {
  /** The same request again succeeds and changes nothing. Another for the same id is an AccountExistsError. */
  async createAccount(account: api.NewAccount, options?: CallOptions): Promise<api.Account> {
    return this.#writeAccount(account.id, { method: "POST", path: "/v1/accounts", body: encode(account) }, options);
  }

  /** Creates any number of accounts in order, and gives each one or its error. */
  createAccounts(accounts: api.NewAccount[], options?: CallOptions): Promise<(api.Account | HotledgerError)[]> {
    const subject = (account: api.NewAccount) => accountSubject(account.id);
    return this.writeEach(ACCOUNTS, accounts, { encode, subject }, options);
  }

  /** Replaces each named setting whole, and clears one that is null. */
  async changeAccount(id: string, change: api.AccountChange, options?: CallOptions): Promise<api.Account> {
    return this.#writeAccount(id, { method: "PATCH", path: accountPath(id), body: encode(change) }, options);
  }

  /** Makes any number of changes, and gives each account as it is afterwards, or its error. */
  changeAccounts(changes: api.AccountUpdate[], options?: CallOptions): Promise<(api.Account | HotledgerError)[]> {
    const subject = (change: api.AccountUpdate) => accountSubject(change.id);
    return this.writeEach(CHANGES, changes, { encode, subject }, options);
  }

  /** Gives the account as a change would leave it, or fails as the change would. It stores nothing. */
  async tryAccountChange(id: string, change: api.AccountChange, options?: CallOptions): Promise<api.Account> {
    const path = withQuery(accountPath(id), { dry_run: true });
    return this.#read({ method: "PATCH", path, body: encode(change) }, options, accountSubject(id));
  }

  /** Makes a read-only token for a browser. */
  async createToken(token: api.NewToken, options?: CallOptions): Promise<api.Token> {
    return this.#read({ method: "POST", path: "/v1/tokens", body: encode(token) }, options);
  }

  async getAccount(id: string, query?: Query<"getAccount">, options?: CallOptions): Promise<api.Account> {
    return this.#get(accountPath(id), query, options, accountSubject(id));
  }

  /** An OperationNotFoundError does not end a doubt, since the operation may still be on its way. `resolve` does. */
  async getOperation(account: string, key: string, options?: CallOptions): Promise<api.Result> {
    return this.#get(`${accountPath(account)}/operations`, { key }, options, keySubject(account, key));
  }

  /**
   * What became of an operation: how a hold stands now, and what was captured, refunded, revoked or lapsed. It reads on
   * until the service's search has reached the present.
   */
  async getOperationState(account: string, key: string, options?: CallOptions): Promise<api.OperationState> {
    const path = `${accountPath(account)}/operations/state`;
    const matchesResult = (state: api.OperationState) => keySubject(account, key).matchesResult(state.operation);
    const entries: api.Entry[] = [];
    let after: string | undefined;
    while (true) {
      const state = await this.#get(path, { key, after, limit: MAX_PAGE }, options, { matchesResult });
      entries.push(...state.entries);
      if (!state.next) return { ...state, entries };
      after = state.next;
    }
  }

  /** Reads one reply of any route, such as one page of a list with its `next`. */
  async read<R extends Route>(route: R, parameters: RouteParameters<R>, options?: CallOptions): Promise<RouteReply<R>> {
    const { id, ...query } = parameters as { id?: string };
    const path = route.replace("/v1/accounts/{id}", () => accountPath(id ?? ""));
    return this.#get(path, query, options);
  }

  /** Totals committed operations by period and group. It returns the rows of all the report's pages. */
  async getUsage(query: Query<"getUsage">, options?: CallOptions): Promise<api.Usage[]> {
    const rows: api.Usage[] = [];
    for await (const row of this.listUsage(query, options)) rows.push(row);
    return rows;
  }

  /** `getUsage` for a report that is too long to hold. */
  listUsage(query: Query<"getUsage">, options?: CallOptions): AsyncGenerator<api.Usage> {
    return this.#list("/v1/usage", { limit: MAX_USAGE_PAGE, ...query }, options);
  }

  /** Says how far the past is locked. */
  getLock(options?: CallOptions): Promise<api.Lock> {
    return this.#get("/v1/lock", {}, options);
  }

  /** Closes the past: what is dated before it is then a PeriodLockedError. It is safe to call again. */
  async setLock(lock: api.NewLock, options?: CallOptions): Promise<api.Lock> {
    return this.#read({ method: "PUT", path: "/v1/lock", body: encode(lock) }, options);
  }

  getStatus(options?: CallOptions): Promise<api.Status> {
    return this.#get("/v1/status", {}, options);
  }

  /** The time of a service that runs with --test-clock. */
  getClock(options?: CallOptions): Promise<api.Clock> {
    return this.#get("/v1/clock", {}, options);
  }

  /**
   * Moves a test clock forward, and returns once all that fell due is written. An `advance` is never sent twice, so
   * after a TransportError read the clock to see whether it has moved.
   */
  async moveClock(move: api.ClockMove, options?: CallOptions): Promise<api.Clock> {
    const request: Request = { method: "POST", path: "/v1/clock", body: encode(move) };
    if (!move.advance) return this.#read(request, options);
    const outcome = await this.transport.attempt<api.Clock>(request, options?.signal);
    if (outcome instanceof Failure) throw outcome.error;
    return outcome;
  }

  /** The events that their receivers have not taken, oldest first. */
  listEvents(query?: Query<"listEvents">, options?: CallOptions): AsyncGenerator<api.UndeliveredEvent> {
    return this.#list("/v1/events", query, options);
  }

  /** Has undelivered events tried again at once, and counts them. An empty filter chooses all. */
  async resendEvents(filter: api.EventFilter, options?: CallOptions): Promise<number> {
    const request: Request = { method: "POST", path: "/v1/events/resend", body: encode(filter) };
    return (await this.#read<api.Resent>(request, options)).count;
  }

  listAccounts(query?: Query<"listAccounts">, options?: CallOptions): AsyncGenerator<api.Account> {
    return this.#list("/v1/accounts", query, options);
  }

  /** An account's committed history. */
  listEntries(account: string, query?: Query<"listEntries">, options?: CallOptions): AsyncGenerator<api.Entry> {
    return this.#list(`${accountPath(account)}/entries`, query, options);
  }

  listSummaries(account: string, query?: Query<"listSummaries">, options?: CallOptions): AsyncGenerator<api.Summary> {
    return this.#list(`${accountPath(account)}/summary`, query, options);
  }

  listHolds(account: string, query?: Query<"listHolds">, options?: CallOptions): AsyncGenerator<api.OpenHold> {
    return this.#list(`${accountPath(account)}/holds`, query, options);
  }

  /** The open items of a suspense register. */
  listItems(account: string, query?: Query<"listItems">, options?: CallOptions): AsyncGenerator<api.OpenItem> {
    return this.#list(`${accountPath(account)}/items`, query, options);
  }

  /** An account's live grants, in spending order. */
  async *listGrants(account: string, query?: Query<"listGrants">, options?: CallOptions): AsyncGenerator<api.Grant> {
    yield* (await this.#get<api.GrantPage>(`${accountPath(account)}/grants`, query, options)).data;
  }

  /** The figures of many accounts over one period, a page at a time. */
  listBalances(query?: Query<"listBalances">, options?: CallOptions): AsyncGenerator<api.BalancesPage> {
    return this.#pages("/v1/balances", query, options);
  }

  /**
   * Every committed entry of the ledger once, a page at a time. Store a page's `next` together with what its entries
   * did, and pass it as `after` to resume.
   */
  async *feed({ follow, ...query }: FeedQuery = {}, options?: CallOptions): AsyncGenerator<api.FeedPage> {
    // The reply must come within an attempt's timeout.
    const wait = follow ? `${Math.ceil(Math.min(this.transport.timeout / 2, MAX_FEED_WAIT))}ms` : undefined;
    for await (const page of this.#pages<api.FeedPage>("/v1/entries", { ...query, wait }, options)) {
      yield page;
      if (!page.more && !follow) return;
    }
  }

  /** The state of each account now, and again whenever it changes. It reconnects, and then repeats the states. */
  async *stream(accounts: string[], options?: CallOptions): AsyncGenerator<api.Account> {
    const path = withQuery("/v1/stream", { account: accounts });
    for await (const { event, data } of events(this.transport, path, options?.signal)) {
      if (event === "balance") yield JSON.parse(data);
    }
  }

  /**
   * Whether each account under a prefix can spend, then "ready", then each change. A reconnection starts over.
   * With `amount`, an account is blocked if it cannot spend that much.
   */
  async *streamEligibility(
    prefix: string,
    { amount, signal }: CallOptions & { amount?: number } = {},
  ): AsyncGenerator<api.Eligibility | "ready"> {
    for await (const { event, data } of events(this.transport, withQuery("/v1/stream", { prefix, amount }), signal)) {
      if (event === "eligibility") yield JSON.parse(data);
      if (event === "ready") yield event;
    }
  }

  #writeAccount(id: string, request: Request, { signal }: CallOptions = {}): Promise<api.Account> {
    const subject = accountSubject(id);
    return this.write(subject, signal, () => this.transport.attempt(request, signal, subject));
  }

  /** Retries a request that changes nothing, and so is never in doubt. */
  async #read<T>(request: Request, { signal }: CallOptions = {}, expected?: Expected<T>): Promise<T> {
    const outcome = await retry(this.transport, signal, () => this.transport.attempt(request, signal, expected));
    if (outcome instanceof Failure) throw outcome.error;
    return outcome;
  }

  #get<T>(path: string, query?: object, options?: CallOptions, expected?: Expected<T>): Promise<T> {
    return this.#read({ method: "GET", path: withQuery(path, query) }, options, expected);
  }

  async *#pages<P extends { next: string | null }>(
    path: string,
    first?: object,
    options?: CallOptions,
  ): AsyncGenerator<P> {
    let query: object = { limit: MAX_PAGE, ...first };
    while (true) {
      const page = await this.#get<P>(path, query, options);
      yield page;
      if (!page.next) return;
      query = { ...query, after: page.next };
    }
  }

  async *#list<T>(path: string, query?: object, options?: CallOptions): AsyncGenerator<T> {
    for await (const page of this.#pages<{ data: T[]; next: string | null }>(path, query, options)) yield* page.data;
  }
}
