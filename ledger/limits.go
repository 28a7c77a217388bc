package ledger

import "time"

const (
	// MaxAmount bounds amounts and balances. It is the largest integer that
	// Lua and JavaScript both hold exactly.
	MaxAmount int64 = 1<<53 - 1

	// MaxIDLength bounds an account id.
	MaxIDLength = 128
	// MaxKeyLength bounds an idempotency key, a ref and a suspense code.
	MaxKeyLength = 255
	// MaxCurrencyLength bounds a currency.
	MaxCurrencyLength = 16
	// MaxScale bounds the digits after the decimal point.
	MaxScale = 9

	// MaxMetadataPairs bounds the pairs in one metadata object.
	MaxMetadataPairs = 16
	// MaxMetadataBytes bounds the UTF-8 bytes of all its names and values.
	MaxMetadataBytes = 2 << 10

	// MaxBatch bounds the operations, or new accounts, in one request.
	MaxBatch = 10_000
	// MaxAtomicBatch bounds an atomic batch, which must fit in one script call.
	MaxAtomicBatch = 1_000
	// MaxBatchBytes bounds the body of a batch.
	MaxBatchBytes = 8 << 20
	// MaxBodyBytes bounds every other body. It leaves room for metadata
	// written entirely in \u escapes.
	MaxBodyBytes = 64 << 10

	// MaxPage bounds the rows in one page of a list.
	MaxPage = 1_000
	// DefaultPage is the page size when none is asked for.
	DefaultPage = 100
	// MaxStreamAccounts bounds the accounts that one stream watches.
	MaxStreamAccounts = 100

	// DefaultHold is how long a hold lasts when no time is given.
	DefaultHold = 15 * time.Minute
	// MaxHold bounds how long a hold may last.
	MaxHold = 366 * 24 * time.Hour

	// MaxGrants bounds the live grants that credits give an account, whose row holds them all.
	MaxGrants = 100
	// MaxGrantLifetime bounds the expires_in of a credit.
	MaxGrantLifetime = 10 * 366 * 24 * time.Hour
	// MaxAllowancePeriod bounds an allowance's period that is a duration.
	MaxAllowancePeriod = 10 * 366 * 24 * time.Hour

	// MaxPartitions bounds the partitions, each of which runs its own syncer.
	MaxPartitions = 256
	// MaxShards bounds the shards of an account, all of which a read visits.
	MaxShards = 64
)
