package persist

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Instance is a server that has reported in.
type Instance struct {
	ID      string
	SeenAt  int64
	Traffic ledger.Traffic
}

// Report says that an instance runs, and what its traffic is.
func (db *DB) Report(ctx context.Context, instance Instance) error {
	traffic, err := json.Marshal(instance.Traffic)
	if err != nil {
		return err
	}
	return db.writes.WithContext(ctx).Exec(`INSERT INTO instances (id, seen_at, traffic) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, traffic = excluded.traffic`,
		instance.ID, db.at(instance.SeenAt), string(traffic)).Error
}

// Leave forgets an instance, and those that died before a time without leaving.
func (db *DB) Leave(ctx context.Context, id string, dead time.Time) error {
	return db.writes.WithContext(ctx).Exec("DELETE FROM instances WHERE id = ? OR seen_at < ?", id, db.dialect.time(dead)).Error
}

// Instances returns those that have reported since a time.
func (db *DB) Instances(ctx context.Context, since time.Time) ([]Instance, error) {
	return collect(ctx, db.reads, func(r row, instance *Instance) error {
		var traffic []byte
		if err := r.Scan(&instance.ID, (*moment)(&instance.SeenAt), &traffic); err != nil {
			return err
		}
		return json.Unmarshal(traffic, &instance.Traffic)
	}, "SELECT id, seen_at, traffic FROM instances WHERE seen_at >= ? ORDER BY id", db.dialect.time(since))
}
