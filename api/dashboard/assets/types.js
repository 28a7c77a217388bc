// The shapes of /openapi.json that the dashboard reads. No page loads this file.

/**
 * @typedef {object} Account
 * @property {string} id
 * @property {string} currency
 * @property {number} scale
 * @property {string} kind
 * @property {boolean} [unfunded]
 * @property {string} status
 * @property {string} timezone
 * @property {number} balance
 * @property {number} held
 * @property {number} overdraft
 * @property {number} version
 * @property {string} [parent]
 * @property {number} [shards]
 * @property {number} [rate_limit]
 * @property {number} [low_balance]
 * @property {Cap[]} [caps]
 * @property {{to: string, every: string, mode: string, posted_version?: number}} [posting]
 * @property {Record<string, string>} [metadata]
 * @property {Schedule} [schedule]
 * @property {Allowance} [allowance]
 * @property {{amount: number, cooldown?: string}} [low_available]
 * @property {number} [settings_version]
 * @property {number} [spendable]
 * @property {{account: string, code: string, retry_at?: string} | null} [blocked_by]
 * @property {Account} [blocker] Not from the API: the ancestor that blocked_by names, as withBlockers read it.
 */

/** @typedef {{currency: string, scale: number}} Unit */
/** @typedef {Unit & {timezone: string}} Terms */

/**
 * @typedef {object} Entry
 * @property {string} account
 * @property {number} version
 * @property {string} at
 * @property {string} key
 * @property {string} type
 * @property {number} delta
 * @property {number} amount
 * @property {number} balance
 * @property {number} held
 * @property {string} [ref]
 * @property {string} [counterparty]
 * @property {string} [code]
 * @property {string} [actor]
 * @property {boolean} [forced]
 * @property {string} [occurred_at]
 * @property {string} [expires_at]
 * @property {number} [reserved]
 * @property {{grant: string, amount: number, account?: string}[]} [grants]
 * @property {Record<string, {from: any, to: any}>} [changes]
 * @property {Record<string, string>} [metadata]
 */

/**
 * @typedef {object} Status
 * @property {boolean} writable
 * @property {string} ack
 * @property {string} role
 * @property {{redis: Store, database: Store}} stores
 * @property {number} backlog
 * @property {number} lag_ms
 * @property {number} instances
 * @property {{partition: number, writable: boolean, generation: number, problem?: string}[]} partitions
 * @property {Incident[]} incidents
 * @property {{operations_per_second: number, refusals_per_second: number, busiest: Busy[]}} traffic
 */

/** @typedef {{period: string, amount: number, paced: boolean, spent?: number, resets_at?: string}} Cap */
/** @typedef {{days?: string[], from?: string, to?: string}} Hours */
/** @typedef {{starts_at?: string, ends_at?: string, hours?: Hours[], paced: boolean}} Schedule */
/** @typedef {{amount: number, every: string, priority?: number, rollover_max: number, renews_at?: string}} Allowance */
/** @typedef {{grant: string, amount: number, remaining: number, held: number, priority: number, expires_at?: string, metadata?: Record<string, string>}} Grant */
/** @typedef {{group: string, count: number, spent: number, refunded: number, credited: number, lapsed: number}} Usage */
/** @typedef {Entry & {committed: boolean, to?: string}} Result */
/** @typedef {{key: string, amount: number, remaining: number, expires_at: string}} OpenHold */
/** @typedef {{code: string, amount: number, remaining: number, at: string, counterparty?: string}} OpenItem */
/** @typedef {{start: string, opening: number, out: number, count: number, closing: number}} Summary */
/** @typedef {{kind: string, ok: boolean, error?: string}} Store */
/** @typedef {{account: string, operations_per_second: number, refusals_per_second: number}} Busy */
/** @typedef {{at: string, partition: number, kind: string, detail: string, orphaned: number}} Incident */

/**
 * @template T
 * @typedef {{data: T[], next: string | null}} Page
 */

export {};
