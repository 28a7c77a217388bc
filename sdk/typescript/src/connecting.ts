// Only a request that never got a connection is known not to have arrived. Node says so; browsers do not.

/** These codes can come only from connecting, whichever `fetch` reports them. */
const CONNECT_CODES = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"]);

/** The part of Node's `process` that is used here. A browser has none. */
interface NodeProcess {
  getBuiltinModule?(id: "node:diagnostics_channel"): {
    subscribe(channel: string, listener: (message: { error: object }) => void): void;
  };
}

// The code of a TLS error does not tell a failed handshake from a connection that broke after the request had left.
// Node's fetch does: it publishes each error that kept it from connecting.
const connectErrors = new WeakSet<object>();
(globalThis as { process?: NodeProcess }).process
  ?.getBuiltinModule?.("node:diagnostics_channel")
  .subscribe("undici:client:connectError", ({ error }) => connectErrors.add(error));

/** Whether the `cause` of an error that fetch threw proves that the request was never sent. */
export function failedToConnect(cause: { code?: string } | undefined): boolean {
  return cause !== undefined && (connectErrors.has(cause) || CONNECT_CODES.has(cause?.code ?? ""));
}
