package persist

import (
	"context"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
)

// TestClock is the time of an embedded ledger that began with --test-clock. Only such a ledger has
// the table test_clock, so no migration makes it, and a copy of the file is a test ledger too.
type TestClock struct {
	db *DB
	// began and now are Unix milliseconds.
	began int64
	now   atomic.Int64
}

// TestClock returns the ledger's test clock, or nil if it goes by the real time.
func (db *DB) TestClock(ctx context.Context) (*TestClock, error) {
	if db.Kind() != "sqlite" {
		return nil, nil
	}
	tables, err := Collect(db.From(ctx, "sqlite_master", "name").Where("name = 'test_clock'"), ScanText)
	if len(tables) == 0 {
		return nil, err
	}
	clock := &TestClock{db: db}
	var now int64
	if err := db.From(ctx, "test_clock", "began, now").Row().Scan(&clock.began, &now); err != nil {
		return nil, err
	}
	clock.now.Store(now)
	return clock, nil
}

// BeginTestClock gives a test clock to an embedded database that holds no ledger yet.
func (db *DB) BeginTestClock(ctx context.Context, start time.Time) (*TestClock, error) {
	err := db.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Exec("CREATE TABLE test_clock (began integer NOT NULL, now integer NOT NULL)").Error; err != nil {
			return err
		}
		return tx.Exec("INSERT INTO test_clock VALUES (?, ?)", start.UnixMilli(), start.UnixMilli()).Error
	})
	if err != nil {
		return nil, err
	}
	return db.TestClock(ctx)
}

// Began is the first time that the clock showed.
func (c *TestClock) Began() time.Time { return time.UnixMilli(c.began).UTC() }

// Now is the time that the clock shows.
func (c *TestClock) Now() time.Time { return time.UnixMilli(c.now.Load()).UTC() }

// Set stores a time before it shows it, so that after a crash no entry is ahead of the clock.
func (c *TestClock) Set(ctx context.Context, now time.Time) error {
	if _, err := c.db.Exec(ctx, "UPDATE test_clock SET now = ?", now.UnixMilli()); err != nil {
		return err
	}
	c.now.Store(now.UnixMilli())
	return nil
}
