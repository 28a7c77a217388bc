package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// Named returns the committed entries that some keys stand for.
// Unlike Read, it takes no connection that a commit could use.
func (db *DB) Named(ctx context.Context, keys []journal.KeyID) (map[journal.KeyID]*journal.Entry, error) {
	apart := &DB{reads: db.reads, dialect: ordinary{db.dialect, db}, oldKeys: db.oldKeys}
	leads, err := apart.Candidates(ctx, keys)
	if err != nil {
		return nil, err
	}
	return apart.firstUses(ctx, true, leads)
}

// ordinary is a dialect whose look-ups are ordinary queries.
type ordinary struct {
	dialect
	db *DB
}

func (o ordinary) lookUp(ctx context.Context, _ bool, queries ...Query) error {
	for _, q := range queries {
		if err := o.db.Scan(ctx, q); err != nil {
			return err
		}
	}
	return nil
}
