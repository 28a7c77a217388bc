// The types that the dashboard's JSDoc comments name. They come from the OpenAPI document, so `make lint` fails when
// the page reads a field, or sends a parameter, that the API does not have. No browser loads this file.
import type { paths } from "../../sdk/typescript/src/generated/openapi.js";
import type * as api from "../../sdk/typescript/src/generated/schemas.js";

export type * from "../../sdk/typescript/src/generated/schemas.js";

export type Account = api.Account & {
  /** The ancestor that `blocked_by` names. The API does not send it; `withBlockers` reads it. */
  blocker?: api.Account;
};

/** What is needed to write an amount. */
export type Unit = Pick<Account, "currency" | "scale">;

/** What is needed to write an account's amounts and times. */
export type Locale = Unit & Pick<Account, "timezone">;

export type SettingName = Exclude<keyof api.AccountChange, "settings_version">;

export interface Page<T> {
  data: T[];
  next: string | null;
}

export type Method = "get" | "post" | "patch";

/** The routes that take a method, such as "/v1/accounts/{id}". */
export type Route<M extends Method> = { [R in keyof paths]: paths[R][M] extends object ? R : never }[keyof paths];

/** The parameters of a route's path and query together. */
export type Parameters<M extends Method, R extends keyof paths> = paths[R][M] extends {
  parameters: { path?: infer Path; query?: infer Query };
}
  ? Declared<Path> & Declared<Query>
  : never;

export type Body<M extends Method, R extends keyof paths> = paths[R][M] extends { requestBody: infer Request }
  ? Json<Request>
  : never;

export type Reply<M extends Method, R extends keyof paths> = paths[R][M] extends { responses: infer ByStatus }
  ? Json<ByStatus[keyof ByStatus & (200 | 201)]>
  : never;

type Declared<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;

type Json<Message> = Message extends { content: { "application/json": infer Value } } ? Value : never;
