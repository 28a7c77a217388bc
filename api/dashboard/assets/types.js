// The shapes of /openapi.json that the dashboard reads. No page loads this file.

/**
 * @typedef {object} Account
 * @property {string} id
 * @property {string} currency
 * @property {number} scale
 * @property {string} kind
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
 */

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
/** @typedef {{key: string, amount: number, remaining: number, expires_at: string}} OpenHold */
/** @typedef {{code: string, amount: number, remaining: number, at: string, counterparty?: string}} OpenItem */
/** @typedef {{start: string, opening: number, out: number, closing: number}} Summary */
/** @typedef {{kind: string, ok: boolean, error?: string}} Store */
/** @typedef {{account: string, operations_per_second: number}} Busy */
/** @typedef {{at: string, partition: number, kind: string, detail: string, orphaned: number}} Incident */

/**
 * @template T
 * @typedef {{data: T[], next: string | null}} Page
 */

export {};
