// The types of a route, by the path that the OpenAPI document gives it.
import type { paths } from "./generated/openapi.js";

/** The routes that can be read, such as "/v1/accounts/{id}/entries". */
export type Route = { [R in keyof paths]: paths[R]["get"] extends object ? R : never }[keyof paths];

/** The parameters of a route's path and query together. */
export type RouteParameters<R extends Route> = paths[R]["get"] extends {
  parameters: { path?: infer Path; query?: infer Query };
}
  ? Declared<Path> & Declared<Query>
  : never;

export type RouteReply<R extends Route> = paths[R]["get"] extends {
  responses: { 200: { content: { "application/json": infer Reply } } };
}
  ? Reply
  : never;

type Declared<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
