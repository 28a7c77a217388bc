package stories

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// listener keeps what an eligibility stream has said.
type listener struct {
	*stage
	prefix string
	amount int64
	next   func() ([][]byte, error, bool)
	heard  map[string]ledger.Blocked
	last   map[string]json.RawMessage
	events int
}

func (s *stage) listen(prefix string) *listener { return s.listenFor(prefix, 0) }

func (s *stage) listenFor(prefix string, amount int64) *listener {
	ctx, cancel := context.WithCancel(s.ctx)
	next, stop := iter.Pull2(s.Eligibility(ctx, prefix, amount))
	s.t.Cleanup(func() { cancel(); stop() })
	l := &listener{stage: s, prefix: prefix, amount: amount, next: next, heard: map[string]ledger.Blocked{}}
	l.last = map[string]json.RawMessage{}
	s.must(l.hear())
	return l
}

func (l *listener) hear() error {
	events, err, _ := l.next()
	for _, text := range events {
		e := ledger.Eligibility{BlockedBy: new(ledger.Blocked)}
		if l.must(json.Unmarshal(text, &e)); e.BlockedBy == nil {
			e.BlockedBy = new(ledger.Blocked)
		}
		l.heard[e.Account] = *e.BlockedBy
		l.last[e.Account] = text
		l.events++
	}
	return err
}

// catchUp listens until the stream has said what the rules do.
func (l *listener) catchUp() {
	l.t.Helper()
	ids, err := l.Reader.IDs(l.ctx, l.prefix, ledger.MaxPage)
	l.must(err)
	want, spendable := map[string]ledger.Blocked{}, map[string]int64{}
	standings, err := l.Reader.Standings(l.ctx, ids, l.amount)
	l.must(err)
	for _, standing := range standings {
		want[standing.Account] = *standing.BlockedBy
		spendable[standing.Account] = *standing.Spendable
	}
	if l.amount == 0 {
		// The stream rests on standings too, so a read of the whole accounts is the better judge.
		accounts, err := l.Reader.Live(l.ctx, ids)
		l.must(err)
		for _, account := range accounts {
			want[account.ID] = *account.BlockedBy
			spendable[account.ID] = *account.Spendable
		}
	}
	isHalved := func(id string) bool {
		var last ledger.Eligibility
		l.must(json.Unmarshal(l.last[id], &last))
		return l.amount == 0 && 2*spendable[id] < *last.Spendable
	}
	same := func(a, b ledger.Blocked) bool {
		due := func(at time.Time) bool { return !at.IsZero() && !at.After(l.Engine.Now()) }
		return a.Account == b.Account && a.Code == b.Code &&
			(a.RetryAt.Equal(b.RetryAt) || due(a.RetryAt) && due(b.RetryAt))
	}
	for rounds := 0; !maps.EqualFunc(l.heard, want, same) || slices.ContainsFunc(ids, isHalved); rounds++ {
		if l.must(l.hear()); rounds > 20 {
			maps.DeleteFunc(
				want,
				func(id string, b ledger.Blocked) bool { _, has := l.heard[id]; return has && same(l.heard[id], b) },
			)
			l.t.Fatalf("at %s the stream has not said %s, but %s", l.Engine.Now().UTC(), encode(want), encode(l.heard))
		}
	}
}

func TestEligibilityFollowsBlockedBy(t *testing.T) {
	onEach(t, 2, func(s *stage) {
		c := newCampaign(s, 2)
		// The budgets' stream has no wallet, until the other one comes.
		listeners := []*listener{s.listen("w0~")}
		for round := range 70 {
			switch {
			case round == 20:
				listeners = append(listeners, s.listen(""), s.listenFor("w0", 25))
			case round%10 == 5:
				c.grow()
			case round%2 == 0:
				c.stir()
			default:
				c.passTime()
			}
			for _, l := range listeners {
				l.catchUp()
			}
		}
		if l := listeners[1]; len(listeners[0].heard) < 5 || l.events < 3*len(l.heard) {
			s.t.Fatalf("too little variety: %d events of %d accounts", l.events, len(l.heard))
		}
	}, servers)
}

// redisReads counts the rows that scripts have asked for.
func (s *stage) redisReads() (calls int) {
	_, rest, _ := strings.Cut(fmt.Sprint(s.redis.Do("INFO", "commandstats")), "cmdstat_hget:calls=")
	_, err := fmt.Sscanf(rest, "%d", &calls)
	s.must(err)
	return calls
}

func TestABusyWalletCostsNoVerdictAndNoEventForItsIdleBudgets(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		const lines = 1000
		accounts := []ledger.NewAccount{{ID: "a", OpeningBalance: 1 << 30}}
		var debits []ledger.Operation
		for i := range lines {
			id := fmt.Sprint("a~", i)
			accounts = append(accounts, ledger.NewAccount{ID: id, Parent: "a", Kind: ledger.Unfunded,
				Settings: ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Day, Amount: 1000, Paced: true}}}})
			debits = append(debits, ledger.Operation{Type: ledger.Debit, Account: id, Key: "d", Amount: 1})
		}
		s.CreateAccounts(s.ctx, accounts)
		l := s.listen("a~")
		before := s.redisReads()
		debits[lines-1].Amount = 500
		s.Apply(s.ctx, debits[lines-10:], ledger.AckDatabase)
		for l.events == lines {
			s.must(l.hear())
		}
		if watching := s.redisReads() - before; watching > lines/4 || l.events != lines+1 ||
			l.heard["a~999"].Code != ledger.CapExceeded {
			s.t.Fatalf(
				"%d reads in Redis and %d events, for one account that reached its cap",
				watching,
				l.events-lines,
			)
		}
	}, servers)
}

func TestEligibilityOutlivesALossOfRedisButNotItsAbsence(t *testing.T) {
	onEach(t, 2, func(s *stage) {
		s.play([]step{{open("a", 5, ""), ok}, {open("a2", 4, `"shards":2`), ok}})
		l := s.listen("a")
		s.redis.Do("FLUSHALL")
		s.play([]step{{debit("d1", 5), ok}, {debit("d1", 4).on("a2"), ok}})
		l.catchUp()
		s.redis.Kill()
		testbed.Eventually(s.t, "the stream to end", func() bool { return errors.Is(l.hear(), ledger.Unavailable) })
		if _, err := found(ledger.AccountQuery{Attention: true}).do(s); !errors.Is(err, ledger.Unavailable) {
			s.t.Errorf("without Redis, the list of those that need attention gave %v", err)
		}
		s.redis.Start()
		testbed.Eventually(s.t, "a write", func() bool { return s.take(step{credit("c1", 1), ok}) == "" })
		s.listen("a").catchUp()
	}, servers)
}
