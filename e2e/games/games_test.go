package games

import (
	"cmp"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// `-run Books -seed 7 -games 1` plays one game again, and `-games 200` explores further.
var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first game")
	gameCount = flag.Uint64("games", 0, "how many games each test plays, if not the usual")
)

const (
	movesPerMonth = 150
	day           = 24 * time.Hour
)

// The games lie in the past, so that the commands, which go by the real clock, take their months as over.
var (
	january  = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	february = january.AddDate(0, 1, 0)
	march    = january.AddDate(0, 2, 0)
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestGamesKeepTheBooks(t *testing.T) {
	t.Parallel()
	seen := playEach(t, 6, func(g *game) {
		g.serve("play", newServers(g.T), func() {
			g.openAccounts()
			g.playUntil(february)
			invoiced := g.lock(february)
			g.playUntil(march)
			g.checkBooks()
			g.unwind()
			g.compareReports("play after the lock", invoiced)
		})
	})
	if *gameCount != 0 || t.Failed() || len(seen) == 0 {
		return
	}
	t.Log(seen)
	for _, outcome := range expectedOutcomes {
		if seen[outcome] == 0 {
			t.Errorf("no game reached %s", outcome)
		}
	}
}

// expectedOutcomes are the types of entry, the kinds of account and the refusals that the usual games must reach.
var expectedOutcomes = []string{
	"debit", "credit", "hold", "capture", "release", "renewal", "refund", "void", "adjustment", "revocation",
	"transfer_out", "delivery", "posting", "expiry", "allowance", "rollover", "activation", "lapse", "settings",
	"split account", "register", "budget", "unfunded budget", "change of timezone", "repaid debt", "exact books",
	"top-up",
	"plan changed now", "plan changed restart",
	"legs of a transfer_out", "legs of a debit", "legs of a refund", "reversal", "refund from another partition",
	"insufficient_funds", "cap_exceeded", "outside_schedule", "rate_limited", "account_frozen", "cross_partition",
	"period_locked",
}

func TestGamesSurviveCopyAndRetire(t *testing.T) {
	t.Parallel()
	playEach(t, 2, func(g *game) {
		embedded := stores{dataDir: g.TempDir()}
		servers := newServers(g.T)
		var whole, kept reports

		g.serve("embedded", embedded, func() {
			g.openAccounts()
			g.playUntil(february)
			g.playUntil(march)
			g.checkBooks()
			g.lock(march)
			whole = g.readReports(january, g.now())
			kept = g.readReports(february, g.now())
		})
		g.command("copy", append(embedded.flags(), servers.flags()...)...)

		g.serve("copied", servers, func() {
			g.compareReports("copy", whole)
			g.checkLocked(march)
			g.command("retire", append(servers.flags(), "--before", "2025-02", "--to", g.TempDir())...)
			g.compareReports("retire", kept)
			g.resendAll()
			g.playUntil(march.Add(10 * day))
			g.unwind()
		})
	})
}

func TestGamesSurviveMendTime(t *testing.T) {
	t.Parallel()
	playEach(t, 2, func(g *game) {
		servers := newServers(g.T)
		var past reports

		g.serve("before the jump", servers, func() {
			g.openAccounts()
			g.playUntil(february)
		})
		g.setClock(time.Now().Add(40 * day))
		g.serve("during the jump", servers, func() {
			g.playUntil(g.now().Add(3 * day))
			g.checkBooks()
			g.lock(g.now())
			past = g.readPastReports(january, february)
		})
		g.command("mend-time", servers.flags()...)

		// The feed's place is among the entries that were moved, so it must be read again.
		g.entries, g.feedCursor = nil, ""
		g.setClock(time.Now().Add(time.Second))
		g.serve("mended", servers, func() {
			g.compareReports("mend-time", past)
			// The lock lay in the future, and has come back with the ledger's time.
			g.checkLocked(g.lockedBefore())
			g.resendAll()
			g.playUntil(g.now().Add(3 * day))
			g.unwind()
		})
	})
}

// playEach plays a script once for each seed, on a ledger of its own, and counts the outcomes of all the games.
func playEach(t *testing.T, usual uint64, script func(*game)) map[string]int {
	var mutex sync.Mutex
	seen := map[string]int{}
	t.Run("games", func(t *testing.T) {
		for n := range cmp.Or(*gameCount, usual) {
			seed := *firstSeed + n
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				t.Parallel()
				g := newGame(t, seed)
				defer g.explainFailure()
				script(g)

				mutex.Lock()
				defer mutex.Unlock()
				for outcome, count := range g.seen {
					seen[outcome] += count
				}
			})
		}
	})
	return seen
}
