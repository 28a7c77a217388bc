// What the service has said of the API key that is signed in.

/** @import {Status} from "../types.js" */

/** @type {Pick<Status, "role" | "caller" | "operations" | "scoped">} */
let known = { role: "read", operations: [] };

export const caller = {
  /** @param {Status} status */
  learn(status) {
    known = status;
  },
  name: () => known.caller ?? "",
  isAdmin: () => known.role === "admin",
  isScoped: () => Boolean(known.scoped),
  /** @param {string} type That of an operation. */
  maySend: (type) => known.operations.includes(type),
};
