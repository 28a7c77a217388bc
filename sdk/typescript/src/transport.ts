import { v4 } from "uuid";
import { failedToConnect } from "./connecting.js";
import { RefusalError, TransportError } from "./errors.js";
import type { Problem } from "./generated/schemas.js";
import { Failure, lost, type Policy, refused, turnedAway } from "./retry.js";
import { MAX_TIMER, onAbort } from "./signals.js";
import type { Expected } from "./subject.js";

export interface Config {
  /** The secret of a line in the service's --api-keys file, or a token. */
  apiKey?: string | undefined;
  /** Overrides the service's default for this client's operations. */
  ack?: "database" | "journal" | undefined;
  /** Tries for each call. The default is 8; 1 turns retries off. */
  attempts?: number | undefined;
  /** The longest pause before the first retry, in milliseconds. It doubles up to 2 s. The default is 50. */
  backoff?: number | undefined;
  /** Bounds one attempt, the silence on a stream and a Retry-After worth waiting for. The default is 30,000 ms. */
  timeout?: number | undefined;
  /** Sends concurrent operations together. Each keeps its own verdict and retries, and a lone one leaves at once. */
  merge?: boolean | undefined;
  /** Replaces the global one. It must not resend requests itself. */
  fetch?: typeof fetch | undefined;
}

export interface Request {
  method: "GET" | "POST" | "PUT" | "PATCH";
  path: string;
  body?: string;
  /** The Idempotency-Key header. */
  key?: string;
  /** Names the latest attempt in the service's log. The transport sets it. */
  id?: string;
}

/** The service copies this header from a request into its reply, which ties even a refusal to its request. */
const ECHO = "Hotledger-Echo";

/** One request's signal, which aborts with the caller's, or when something that it waits for takes too long. */
export class Watchdog {
  readonly #controller = new AbortController();
  /** Stops following the caller's signal. */
  readonly release: () => void;

  constructor(
    readonly timeout: number,
    readonly caller: AbortSignal | undefined,
  ) {
    this.release = onAbort(caller, () => this.#controller.abort(caller?.reason));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async watch<T>(pending: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.#controller.abort(new Error(`no reply in ${this.timeout} ms`)), this.timeout);
    try {
      return await pending;
    } finally {
      clearTimeout(timer);
    }
  }

  /** What became of a request that threw. */
  failure(request: Request, error: unknown): Failure {
    if (this.caller?.aborted) return new Failure(this.caller.reason, { doubt: true });
    const cause = (error as { cause?: { code?: string; message?: string } } | undefined)?.cause;
    const what = `${request.method} ${request.path}: ${cause?.message || cause?.code || error}`;
    const doubt = !failedToConnect(cause);
    return new Failure(new TransportError(what, { cause: error }), { transient: true, doubt }).of(request);
  }

  /** Ends the request, if its reply is still being read. */
  hangUp(): void {
    this.release();
    this.#controller.abort();
  }
}

/** Makes single attempts, and says how each one failed. */
export class Transport implements Policy {
  readonly attempts: number;
  readonly backoff: number;
  readonly timeout: number;
  readonly #base: string;
  readonly #config: Config;

  constructor(url: string, config: Config) {
    // Neither the address nor the key is repeated, because both may hold a secret.
    if (!/^https?:\/\/[^/?#@\s]+(\/[^?#]*)?$/.test(url) || !URL.canParse(url)) {
      throw new TypeError("the service's URL must look like http://127.0.0.1:8080");
    }
    if (/[^ -~]/.test(config.apiKey ?? "")) throw new TypeError("apiKey must be printable ASCII, with no line end");
    this.#base = url.replace(/\/+$/, "");
    this.#config = config;
    this.attempts = config.attempts ?? 8;
    this.backoff = config.backoff ?? 50;
    this.timeout = config.timeout ?? 30_000;
    if (!(this.attempts >= 1 && this.backoff >= 0 && this.timeout > 0 && this.timeout <= MAX_TIMER)) {
      throw new RangeError("attempts must be at least 1, backoff at least 0, and timeout above 0 and below 2^31");
    }
  }

  /** Returns a successful reply whose body is still to be read. It throws as fetch does. */
  async open(request: Request, signal: AbortSignal): Promise<Response | Failure> {
    const { apiKey, ack, fetch: send = fetch } = this.#config;
    const { method, path, body = null, key } = request;
    const echo = v4();
    // The attempt is named here, so that it can be found in the log even if its reply is lost.
    request.id = echo;
    const headers: Record<string, string> = { [ECHO]: echo, "X-Request-Id": echo };
    if (apiKey) headers.Authorization = `Bearer ${apiKey}`;
    if (body) headers["Content-Type"] = "application/json";
    if (body && ack) headers["Hotledger-Ack"] = ack;
    if (key) headers["Idempotency-Key"] = key;
    // Following a redirect turns a POST into a GET, whose 200 would pass for success.
    const reply = await send(this.#base + path, { method, headers, body, signal, redirect: "manual" });
    // A proxy's own reply has no such header.
    if ((reply.headers.get(ECHO) ?? echo) !== echo) {
      await reply.body?.cancel();
      return misdirected(request);
    }
    request.id = reply.headers.get("Request-Id") ?? echo;
    return reply.ok ? reply : failureOf(request, reply, await reply.text()).of(request);
  }

  /** Sends a request once. A reply that is not the expected kind counts as lost. */
  async attempt<T>(request: Request, signal: AbortSignal | undefined, expected?: Expected<T>): Promise<T | Failure> {
    if (signal?.aborted) return new Failure(signal.reason);
    const watchdog = new Watchdog(this.timeout, signal);
    try {
      return await watchdog.watch(this.#exchange(request, watchdog.signal, expected));
    } catch (error) {
      return watchdog.failure(request, error);
    } finally {
      watchdog.release();
    }
  }

  async #exchange<T>(request: Request, signal: AbortSignal, expected?: Expected<T>): Promise<T | Failure> {
    const reply = await this.open(request, signal);
    if (reply instanceof Failure) {
      const stray = reply.error instanceof RefusalError && expected?.matchesRefusal?.(reply.error.problem) === false;
      return stray ? misdirected(request) : reply;
    }
    const value = await reply.json();
    // A single operation says in a header what an item of a batch says in a field.
    if (request.key && reply.headers.has("Idempotent-Replayed")) value.replayed = true;
    return expected?.matchesResult(value) === false ? misdirected(request) : value;
  }
}

function misdirected(request: Request): Failure {
  return lost(`${request.method} ${request.path}: the reply belongs to another request`).of(request);
}

function failureOf(request: Request, reply: Response, body: string): Failure {
  const wait = retryAfter(reply.headers.get("Retry-After") ?? "");
  const problem = problemIn(body);
  if (problem?.code && problem.status === reply.status) return refused(problem, wait);
  const start = JSON.stringify(body.slice(0, 100));
  const what = `${request.method} ${request.path}: the reply ${reply.status} is not from hotledger: ${start}`;
  const error = new TransportError(what);
  if (reply.status === 429) return turnedAway(error, wait);
  // A proxy's 5xx, even a 503, says nothing about what the service did.
  const doubt = reply.status >= 500;
  return new Failure(error, { transient: doubt, doubt, wait });
}

function problemIn(body: string): Problem | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** Reads a Retry-After of seconds or a date, as milliseconds from now. */
function retryAfter(header: string): number {
  if (/^\d+$/.test(header)) return Number(header) * 1000;
  const date = Date.parse(header);
  return Number.isNaN(date) ? 0 : Math.max(0, date - Date.now());
}
