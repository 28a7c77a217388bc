package model_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

const stepsPerGame = 200

// The first game is that of -seed, so `-run Real -seed 7 -games 1` plays one again, and -games 1000 explores further.
var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first game")
	games     = flag.Uint64("games", 0, "how many games to play, if not the usual")
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestEmbeddedStoresAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	play(t, 2, func(g *game) inprocess.Options { return inprocess.Options{DataDir: g.TempDir()} })
}

func TestRealStoresAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	seen := play(t, 20, onRealStores)
	if len(seen) == 0 || t.Failed() || *games != 0 {
		return
	}
	t.Log(seen)
	for _, outcome := range []string{
		"debit", "credit", "transfer", "hold", "capture", "release", "refund", "void", "renewal", "adjustment",
		"revocation",
		"replay", "atomic", "expiry", "charged at expiry", "corrected after expiry", "drew on grants", "lapsed at once",
		"refunded to grants", "repaid debt", "refunded to a grant that repaid", "rolled over", "backdated",
		"paid several", "spent on others", "took back from several", "took back to grants",
		"activation", "revoked before its start", "drew on a restricted grant",
		"five levels", "paced",
		"plan changed now", "plan changed restart", "revoked in part", "revoked an allowance", "revoked by the service",
		"insufficient_funds", "cap_exceeded", "outside_schedule",
		"account_not_found", "operation_not_found", "code_not_found", "code_in_use",
		"account_frozen", "account_closed", "account_not_empty", "hold_closed", "exceeds_remaining", "too_many_grants",
		"refund past the limit of grants",
		"currency_mismatch", "balance_overflow", "period_locked", "key_voided", "key_reused", "already_applied",
	} {
		if seen[outcome] == 0 {
			t.Errorf("no game reached %s", outcome)
		}
	}
}

func onRealStores(g *game) inprocess.Options {
	g.redis = testbed.Redis(g.T)
	return inprocess.Options{Redis: g.redis.URL, Postgres: testbed.Database(g.T)}
}

// play is playWith for games of every kind of move.
func play(t *testing.T, usual uint64, stores func(*game) inprocess.Options) map[string]int {
	return playWith(t, usual, stores, func(g *game) {
		for step := range stepsPerGame {
			g.step()
			if step > stepsPerGame/2 && step%20 == 0 {
				g.lock()
			}
		}
	})
}

// playWith gives each game a ledger of its own, whose clock only the game moves. It counts the outcomes.
func playWith(t *testing.T, usual uint64, stores func(*game) inprocess.Options, moves func(*game)) map[string]int {
	seen := map[string]int{}
	for n := range cmp.Or(*games, usual) {
		t.Run(fmt.Sprint("seed", *firstSeed+n), func(t *testing.T) {
			draw := rand.New(rand.NewPCG(*firstSeed+n, 0))
			g := &game{T: t, draw: draw, seen: seen, plainDebits: map[[2]string]bool{}}
			// Each start is shortly before the end of a month or a change of the clocks.
			start := pick(g, "2030-01-30 22:10:00", "2030-03-09 12:00:30", "2030-03-29 01:30:00", "2030-10-25 00:30:00")
			g.setClock(testbed.MustGet(time.Parse(time.DateTime, start)))
			g.began = g.now()
			o := stores(g)
			o.Addr = testbed.FreeAddr(t)
			o.Partitions = 1
			o.Now, o.RedisClock = g.now, g.now
			o.RequestTimeout = testbed.Patience
			g.server = inprocess.Start(t, o)
			g.service = model.Caller{URL: g.server.URL}
			defer g.explainFailure()
			g.open()
			moves(g)
			g.compareBooks()
		})
	}
	return seen
}

// game plays one sequence on the service and on the model.
type game struct {
	*testing.T
	draw    *rand.Rand
	told    []string
	server  *inprocess.Server
	service model.Caller
	redis   *testbed.RedisServer
	clock   atomic.Int64
	began   time.Time
	model   model.Ledger
	theme   theme
	ids     []string
	// sent holds every operation drawn, and applied those that succeeded.
	sent, applied []model.Op
	atomics       [][]model.Op
	// plainDebits has the account and key of each debit that drew on no grant.
	plainDebits map[[2]string]bool
	// seen counts outcomes over all games.
	seen map[string]int
}

// tell notes a move, for the report of a failure.
func (g *game) tell(words ...any) { g.told = append(g.told, fmt.Sprintln(words...)) }

func (g *game) explainFailure() {
	if g.Failed() {
		g.Log("the game was:\n" + strings.Join(g.told, ""))
	}
}

func (g *game) now() time.Time { return time.UnixMilli(g.clock.Load()).UTC() }

func (g *game) setClock(to time.Time) {
	g.clock.Store(to.UnixMilli())
	g.model.Advance(to)
}

func (g *game) open() {
	g.theme = pick(g, wallets, credits, credits, campaign, campaign, debtors)
	for _, spec := range append(g.accounts(), model.Spec{ID: "a~shop"}, model.Spec{ID: "a~fees"}) {
		spec.Timezone = pick(g, "", "UTC", "Europe/Berlin", "Europe/Berlin", "America/New_York", "Asia/Kathmandu")
		g.tell(g.now(), "create", text(spec))
		if reply := g.service.Create(spec); !reply.OK() {
			g.Fatalf("creating %s: %v", text(spec), reply)
		}
		g.model.Create(spec)
		g.ids = append(g.ids, spec.ID)
	}
}

func (g *game) step() {
	switch roll := g.roll(200); {
	case roll < 110:
		g.single(g.operation())
	case roll < 120:
		g.batch(g.operations())
	case roll < 124:
		g.batch(g.debits())
	case roll < 132:
		g.atomic()
	case roll < 144:
		g.patch()
	case roll < 166:
		g.wait()
	case roll < 172:
		g.runJobs()
	case roll < 174:
		g.flush()
	case roll < 179:
		g.spendAll()
	case roll < 180 && g.theme == credits:
		g.batch(g.manyGrants())
	default:
		g.compareAccount(pick(g, g.ids...))
	}
}

func (g *game) flush() {
	if g.redis != nil {
		g.tell("FLUSHALL")
		g.redis.Do("FLUSHALL")
	}
}

func (g *game) newKey() string { return fmt.Sprint("k", len(g.sent)) }
