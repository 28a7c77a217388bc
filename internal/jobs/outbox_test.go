package jobs

import (
	"fmt"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestOldEventsAreDroppedByPagesAndNewOnesStay(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		dropOldEvents(t, testbed.MustGet(persist.OpenEmbedded(t.Context(), t.TempDir())))
	})
	t.Run("postgres", func(t *testing.T) {
		dropOldEvents(t, testbed.MustGet(persist.Open(t.Context(), testbed.Database(t), persist.MinPoolSize)))
	})
}

func dropOldEvents(t *testing.T, db *persist.DB) {
	defer db.Close()
	noon := time.Date(2030, time.January, 15, 12, 0, 0, 0, time.UTC)
	for age := range 4 {
		at := db.Time(noon.Add(-time.Duration(age) * time.Millisecond))
		_, err := db.Exec(t.Context(), "INSERT INTO outbox (id, at, due_at, attempts, body) VALUES (?, ?, ?, 0, '{}')",
			fmt.Sprint("age ", age), at, at)
		testbed.Must(t, err)
	}
	for _, want := range []int64{2, 1, 0} {
		dropped, err := dropEventsBefore(t.Context(), db, noon, 2)
		if dropped != want || err != nil {
			t.Fatalf("dropped %d (%v), want %d", dropped, err, want)
		}
	}
	left, err := takeEvents(t.Context(), db, noon, noon.Add(time.Hour))
	if err != nil || len(left) != 1 || left[0].id != "age 0" {
		t.Errorf("left are %+v (%v)", left, err)
	}
}
