package persist

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Instances report in every ReportEvery. One that is silent for Silence counts as gone.
const (
	ReportEvery = time.Second
	Silence     = 3 * ReportEvery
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
	_, err = db.Exec(ctx, `INSERT INTO instances (id, seen_at, traffic) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, traffic = excluded.traffic`,
		instance.ID, db.At(instance.SeenAt), string(traffic))
	return err
}

// Leave forgets an instance, and those that died before a time without leaving.
func (db *DB) Leave(ctx context.Context, id string, dead time.Time) error {
	_, err := db.Exec(ctx, "DELETE FROM instances WHERE id = ? OR seen_at < ?", id, db.Time(dead))
	return err
}

// Instances returns those that have reported since a time.
func (db *DB) Instances(ctx context.Context, since time.Time) ([]Instance, error) {
	query := db.From(ctx, "instances", "id, seen_at, traffic").Where("seen_at >= ?", db.Time(since)).Order("id")
	return Collect(query, func(r Row, instance *Instance) error {
		var traffic []byte
		if err := r.Scan(&instance.ID, (*Moment)(&instance.SeenAt), &traffic); err != nil {
			return err
		}
		return json.Unmarshal(traffic, &instance.Traffic)
	})
}

// RunningInstance returns the id of an instance that is seen to report in, or nothing once all
// have been silent for long enough. It watches the reports change, and so trusts nobody's clock.
func (db *DB) RunningInstance(ctx context.Context) (string, error) {
	scan := func(r Row, instance *Instance) error { return r.Scan(&instance.ID, (*Moment)(&instance.SeenAt)) }
	lastSeen := map[string]int64{}
	for began := time.Now(); ; {
		isLastLook := time.Since(began) >= Silence
		instances, err := Collect(db.From(ctx, "instances", "id, seen_at"), scan)
		for _, instance := range instances {
			if at, ok := lastSeen[instance.ID]; ok && at != instance.SeenAt {
				return instance.ID, nil
			}
			lastSeen[instance.ID] = instance.SeenAt
		}
		if len(instances) == 0 || isLastLook {
			return "", err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(ReportEvery / 5):
		}
	}
}
