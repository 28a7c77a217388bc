// The types that the dashboard's JSDoc comments name. They come from the OpenAPI document, so `make lint` fails when
// the page reads a field, or sends a parameter, that the API does not have. No browser loads this file.
import type * as api from "../../sdk/typescript/src/generated/schemas.js";

export type * from "../../sdk/typescript/src/generated/schemas.js";
export type * from "../../sdk/typescript/src/routes.js";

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
