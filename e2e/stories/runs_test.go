package stories

import (
	dbsql "database/sql"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// uuidAt makes a UUIDv7 that carries a time.
func uuidAt(t time.Time, random *rand.Rand) string {
	ms := t.UnixMilli()
	return fmt.Sprintf(
		"%08x-%04x-7%03x-8%03x-%012x",
		ms>>16,
		ms&0xffff,
		random.IntN(1<<12),
		random.IntN(1<<12),
		random.Int64N(1<<48),
	)
}

// ulidAt makes a ULID that carries a time.
func ulidAt(t time.Time, random *rand.Rand) string {
	const digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	text := make([]byte, 26)
	for i := range text {
		if text[i] = digits[random.IntN(32)]; i < 10 {
			text[i] = digits[t.UnixMilli()>>(5*(9-i))&31]
		}
	}
	return string(text)
}

// openTree opens a root, and budgets under it, whose limits a few dozen debits reach.
func openTree(root string) []step {
	under := `"parent":"` + root + `"`
	return []step{
		{open(root, 4000, `"low_available":{"amount":2500}`, `"caps":[{"period":"hour","amount":1500}]`), ok},
		{open(root+"~capped", 9000, under, `"caps":[{"period":"day","amount":900}]`), ok},
		{open(root+"~poor", 300, under, `"overdraft":50`), ok},
		{open(root+"~slow", 9000, under, `"rate_limit":5`), ok},
	}
}

// anyOps draws operations on a tree, most of them plain debits.
func anyOps(random *rand.Rand, now time.Time, earlier []op) (ops []op) {
	for range 1 + random.IntN(14) {
		key, amount := uuidAt(now, random), 1+random.Int64N(30)
		o := debit(
			key,
			amount,
		).on([]string{"", "", "~capped", "~poor", "~slow", "~absent"}[random.IntN(5+random.IntN(12)/11)])
		switch all := append(earlier, ops...); random.IntN(24) {
		case 0:
			o = credit(key, 20*amount).on(o.Account)
		case 1:
			o = hold(key, amount).on(o.Account)
		case 2:
			o = o.partial()
		case 3, 4, 5:
			o = o.noting("n", fmt.Sprint(`"é\`, "\t", amount%3))
		case 6:
			o.Key = `a\t"` + key
		case 7, 8:
			if len(all) > 0 {
				past := all[random.IntN(len(all))]
				o = []op{past, debit(past.Key, 77).on(past.Account), refund(key, past.Key, 1).on(past.Account), void(key, past.Key).on(past.Account)}[random.IntN(4)]
			}
		}
		ops = append(ops, o)
	}
	return ops
}

// anonymous gives what a caller sees without the root's name, which is one letter.
func anonymous(root string, value any) string {
	facts := factsOf(value)
	for path, fact := range facts {
		if len(fact) > 0 && fact[:1] == root && (len(fact) == 1 || fact[1] == '~') {
			facts[path] = fact[1:]
		} else if len(path) >= 6 && path[len(path)-6:] == "detail" {
			delete(facts, path)
		}
	}
	return fmt.Sprint(facts)
}

// sendBothWays sends operations as one batch under the root x and one by one under y, and wants the same replies.
func (s *stage) sendBothWays(x, y string, ops []op) {
	together := make([]op, len(ops))
	for i, o := range ops {
		together[i] = o.on(x + o.Account)
	}
	batched, err := s.send(together, false)
	s.must(err)
	for i, o := range ops {
		single, err := s.send([]op{o.on(y + o.Account)}, false)
		s.must(err)
		if got, want := anonymous(x, batched[i]), anonymous(y, single[0]); got != want {
			s.t.Fatalf("%s:\nin a batch %s\nalone      %s", encode(o), got, want)
		}
	}
}

func (s *stage) compareHistories(x, y, budget string) {
	page := func(root string) string {
		page, err := s.Reader.Entries(
			s.ctx,
			ledger.HistoryQuery{Account: root + budget, Paging: ledger.Paging{Limit: ledger.MaxPage}},
		)
		s.must(err)
		return anonymous(root, page.Data)
	}
	if got, want := page(x), page(y); got != want {
		s.t.Fatalf("the histories of %q differ:\n%s\n%s", budget, got, want)
	}
	s.compareView(x + budget)
}

func TestBatchedDebitsDrawOnGrantsInDeepTreesAsSingleOnesDo(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		drew := 0
		for seed, roots := range [][2]string{{"p", "q"}, {"r", "s"}, {"t", "u"}} {
			var g *grove
			for _, root := range roots {
				g = &grove{Rand: rand.New(rand.NewPCG(15, uint64(seed)))}
				s.play(g.plant(root, s.Engine.Now()))
			}
			// From here on an id is what follows the root.
			for i := range g.ids {
				g.ids[i] = g.ids[i][1:]
			}
			for range 10 {
				ops := g.operations(s.Engine.Now())
				for range 3 {
					g.made = append(
						g.made,
						grant(
							uuidAt(s.Engine.Now(), g.Rand),
							1+g.Int64N(40),
							s.Engine.Now().Add(time.Hour).Sub(curtain),
						).on(oneOf(g, g.ids[:3]...)),
					)
					ops = append(ops, g.made[len(g.made)-1])
				}
				for range 2 + g.IntN(8) {
					g.made = append(
						g.made,
						debit(uuidAt(s.Engine.Now(), g.Rand), 1+g.Int64N(25)).on(oneOf(g, g.ids...)),
					)
					ops = append(ops, g.made[len(g.made)-1])
				}
				before := len(s.applied)
				s.sendBothWays(roots[0], roots[1], ops)
				for _, r := range s.applied[before:] {
					if r.operation.Type == ledger.Debit && len(r.result.Grants) > 1 {
						drew++
					}
				}
				s.clock.Add(g.pause().Milliseconds())
			}
			for _, budget := range g.ids {
				s.compareHistories(roots[0], roots[1], budget)
			}
		}
		if drew < 20 {
			s.t.Errorf("only %d debits drew on several grants", drew)
		}
		s.finish()
	}, embedded, servers)
}

func TestBatchedDebitsGiveWhatSingleOnesDo(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		random := rand.New(rand.NewPCG(12, 1))
		s.play(append(openTree("x"), openTree("y")...))
		var earlier []op
		for range 40 {
			ops := anyOps(random, s.Engine.Now(), earlier)
			earlier = append(earlier, ops...)
			s.sendBothWays("x", "y", ops)
			s.clock.Add([]int64{0, 1, 1000, 1000, 1_200_000}[random.IntN(5)])
		}
		for _, budget := range []string{"", "~capped", "~poor", "~slow"} {
			s.compareHistories("x", "y", budget)
		}
		if runs, all := s.count("runs WHERE account = 'x'"), s.count("entries WHERE account = 'x'"); 2*runs > all {
			s.t.Errorf("%d entries took %d runs", all, runs)
		}
		s.finish()
	}, embedded, servers)
}

// analyst opens the database as a report would.
func (s *stage) analyst() *dbsql.DB {
	driver, source := "pgx", s.postgres
	if s.stores == embedded {
		driver, source = "sqlite", persist.DataFile(s.dir)
	}
	db, err := dbsql.Open(driver, source)
	s.must(err)
	return db
}

func (s *stage) count(from string) (n int64) {
	db := s.analyst()
	defer db.Close()
	s.must(db.QueryRow("SELECT count(*) FROM " + from).Scan(&n))
	return n
}

// compareView wants the view entries to have what the API's history has.
func (s *stage) compareView(account string) {
	db := s.analyst()
	defer db.Close()
	rows, err := db.Query(
		`SELECT version, key, type, delta, amount, balance, held, COALESCE(ref, ''), COALESCE(counterparty, ''),
		COALESCE(metadata->>'n', '') FROM entries WHERE account = $1 ORDER BY version`,
		account,
	)
	s.must(err)
	defer rows.Close()
	page, err := s.Reader.Entries(
		s.ctx,
		ledger.HistoryQuery{Account: account, Paging: ledger.Paging{Limit: ledger.MaxPage}},
	)
	s.must(err)
	for _, e := range page.Data {
		var v ledger.Entry
		var note string
		if !rows.Next() {
			s.t.Fatalf("the view lacks entry %d of %s: %v", e.Version, account, rows.Err())
		}
		s.must(
			rows.Scan(
				&v.Version,
				&v.Key,
				&v.Type,
				&v.Delta,
				&v.Amount,
				&v.Balance,
				&v.Held,
				&v.Ref,
				&v.Counterparty,
				&note,
			),
		)
		got := fmt.Sprint(v.Version, v.Key, v.Type, v.Delta, v.Amount, v.Balance, v.Held, v.Ref, v.Counterparty, note)
		if want := fmt.Sprint(
			e.Version,
			e.Key,
			e.Type,
			e.Delta,
			e.Amount,
			e.Balance,
			e.Held,
			e.Ref,
			e.Counterparty,
			e.Metadata["n"],
		); got != want {
			s.t.Fatalf("the view has %s, and history %s", got, want)
		}
	}
	if rows.Next() {
		s.t.Fatalf("the view has more entries of %s than history", account)
	}
}

func TestPagesStartAndEndInsideRuns(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 1000), ok}})
		for _, size := range []int{1, 9, 1, 1, 30, 2} {
			ops := make([]op, size)
			for i := range ops {
				ops[i] = debit(fmt.Sprint("d", len(s.applied)+i), int64(1+i%3))
			}
			s.play([]step{{batch(ops...), ok}, {wait(time.Duration(size%2) * time.Millisecond), ok}})
		}
		for _, limit := range []int{1, 4, 10, 44, 45, 46} {
			for _, descending := range []bool{false, true} {
				q, seen := ledger.HistoryQuery{
					Account:    "a",
					Descending: descending,
					Paging:     ledger.Paging{Limit: limit},
				}, int64(
					0,
				)
				for more := true; more; {
					page, err := s.Reader.Entries(s.ctx, q)
					s.must(err)
					for _, e := range page.Data {
						seen++
						if e.Version != seen && !descending || e.Version != 46-seen && descending {
							s.t.Fatalf(
								"limit %d, descending %t: entry %d came in place %d",
								limit,
								descending,
								e.Version,
								seen,
							)
						}
					}
					more = page.Next != nil
					if more {
						q.After = *page.Next
					}
				}
				if seen != 45 {
					s.t.Fatalf("limit %d, descending %t: %d of 45 entries", limit, descending, seen)
				}
			}
		}
	}, embedded, servers)
}

func TestAKeyAppliesOnceWhateverItsShapeOrClock(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		random, stuck := rand.New(rand.NewPCG(12, 2)), s.Engine.Now()
		s.play([]step{{open("a", 1_000_000), ok}, {open("b", 1_000_000), ok}})
		shapes := map[string]func() string{
			"UUIDv7":     func() string { return uuidAt(s.Engine.Now(), random) },
			"ULID":       func() string { return "bid_" + ulidAt(s.Engine.Now(), random) },
			"a year old": func() string { return uuidAt(s.Engine.Now().AddDate(-1, 0, 0), random) },
			"far ahead":  func() string { return ulidAt(s.Engine.Now().AddDate(900, 0, 0), random) },
			"random":     func() string { return fmt.Sprintf("%x", random.Uint64()) },
		}
		rows := map[string]int64{"UUIDv7": 2, "ULID": 2, "a year old": 100, "far ahead": 100, "random": 100}
		for name, key := range shapes {
			before := s.count("keys")
			var ops []op
			for range 50 {
				same := key()
				ops = append(ops, debit(same, 1), debit(same, 2).on("b"))
			}
			if s.play([]step{{batch(ops...), ok}}); s.count("keys")-before != rows[name] {
				s.t.Errorf("100 keys of the shape %q took %d rows, want %d", name, s.count("keys")-before, rows[name])
			}
		}
		// A clock that is stuck fills its bucket only so far.
		for range 80 {
			_, err := s.send([]op{debit(uuidAt(stuck, random), 1), debit(uuidAt(stuck, random), 1)}, false)
			s.must(err)
		}
		if shared := s.count("keys WHERE stem > 0"); shared > 70 {
			s.t.Errorf("one time has %d rows under its buckets", shared)
		}
		voided := uuidAt(stuck, random)
		s.play([]step{
			{void("v", voided), ok},
			{wait(48 * time.Hour), ok},
			{debit(voided, 1), refused("key_voided")},
			{debit(uuidAt(stuck, random), 1), balance(1_000_000 - 250 - 160 - 1)},
		})
		s.finish()
	}, embedded, flushed)
}
