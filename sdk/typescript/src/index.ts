export { type FeedQuery, Hotledger, type Query } from "./client.js";
export * from "./errors.js";
export type { components, operations, paths } from "./generated/openapi.js";
export * from "./generated/refusals.js";
export type * from "./generated/schemas.js";
export type { Hold, WithHoldRequest, Worked } from "./holding.js";
export { type CallOptions, type Keyed, newKey } from "./operations.js";
export type { Config } from "./transport.js";
export { verifyWebhook } from "./webhooks.js";
