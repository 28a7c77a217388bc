package outbox

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestOnlyEventsThatAreOldOrOfAnEndedEpisodeAreDropped(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		dropOldEvents(t, testbed.MustGet(persist.OpenEmbedded(t.Context(), t.TempDir())))
	})
	t.Run("postgres", func(t *testing.T) {
		dropOldEvents(t, testbed.MustGet(persist.Open(t.Context(), testbed.Database(t), persist.MinPoolSize)))
	})
}

func dropOldEvents(t *testing.T, db *persist.DB) {
	defer db.Close()
	noon := func() time.Time { return time.Date(2030, time.January, 15, 12, 0, 0, 0, time.UTC) }
	ago := func(age time.Duration) any { return db.Time(noon().Add(-age)) }
	for _, row := range [][]any{
		{"a new one", "", ago(retryFor), nil, false},
		{"a new one, too old", "", ago(retryFor + time.Millisecond), nil, false},
		{"a failed one", "r", ago(2 * keepFor), ago(keepFor), false},
		{"a failed one, too old", "r", ago(2 * keepFor), ago(keepFor + time.Millisecond), false},
		{"one of an ended episode", "r", ago(0), ago(0), true},
	} {
		const insert = "INSERT INTO outbox (id, receiver, at, since, in_episode, body) VALUES (?, ?, ?, ?, ?, '{}')"
		testbed.MustGet(db.Exec(t.Context(), insert, row...))
	}
	for _, status := range []string{"active", "frozen"} {
		id := "one of the " + status
		const account = `INSERT INTO accounts (id, status, counters, currency, scale, balance, held, version,
			created_at, updated_at, settings) VALUES (?, ?, ?, 'XXX', 2, 0, 0, 1, ?, ?, '{}')`
		testbed.MustGet(db.Exec(t.Context(), account, status, status, `{"episode":"`+id+`"}`, ago(0), ago(0)))
		const event = `INSERT INTO outbox (id, account, receiver, at, since, in_episode, body)
			VALUES (?, ?, 'r', ?, ?, true, '{}')`
		testbed.MustGet(db.Exec(t.Context(), event, id, status, ago(0), ago(0)))
	}
	o := &Outbox{DB: db, Now: noon, LedgerNow: noon}
	testbed.Must(t, o.dropOld(t.Context()))
	testbed.Must(t, o.dropUnaddressed(t.Context()))
	left, err := persist.Collect(db.From(t.Context(), "outbox", "id").Order("id"), persist.ScanText)
	if err != nil || fmt.Sprint(left) != "[a failed one a new one one of the active]" {
		t.Errorf("left are %q (%v)", left, err)
	}
}

func TestAReceiverThatIsNamedWronglyIsRefused(t *testing.T) {
	for addresses, cause := range map[string]string{
		"example.com/events":                         "http://",
		"http://a.test#available.low":                "#types=",
		"http://a.test#types=":                       "#types=",
		"http://a.test#types=incident,balance.low":   "balance.low",
		"http://a.test http://a.test#types=incident": "twice",
	} {
		_, err := NewReceivers(strings.Fields(addresses), "whsec_AAAA", slog.New(slog.DiscardHandler))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error naming %q", addresses, err, cause)
		}
	}
}
