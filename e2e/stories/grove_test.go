package stories

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// grove draws a tree of budgets, and operations on it.
type grove struct {
	*rand.Rand
	ids []string
	// made is every operation that was drawn, for later ones to refer to.
	made []op
}

func oneOf[T any](g *grove, choices ...T) T { return choices[g.IntN(len(choices))] }

// plant opens five levels, with a second budget on one of them.
func (g *grove) plant(root string, now time.Time) (steps []step) {
	in := func(d time.Duration) string { return now.Add(d).Format(time.RFC3339) }
	for i := range 6 {
		id, opening, terms := root, g.Int64N(
			3000,
		), []string{
			`"timezone":"` + oneOf(g, "UTC", "Europe/Berlin", "Australia/Lord_Howe") + `"`,
		}
		sometimes := func(oneIn int, term string, values ...any) {
			if g.IntN(oneIn) == 0 {
				terms = append(terms, fmt.Sprintf(term, values...))
			}
		}
		funded := i == 0 || g.IntN(3) > 0
		if i > 0 {
			id = fmt.Sprint(root, "~", i)
			terms = append(terms, `"parent":"`+g.ids[(i-1)%4]+`"`)
		}
		if funded {
			sometimes(3, `"overdraft":%d`, g.IntN(200))
			sometimes(
				3,
				`"allowance":{"amount":%d,"every":%q,"rollover_max":%d}`,
				1+g.IntN(300),
				oneOf(g, "90s", "5h", "day"),
				g.IntN(2)*150,
			)
		} else {
			opening, terms = 0, append(terms, `"kind":"unfunded"`)
		}
		sometimes(3, `"caps":[{"period":"hour","amount":%d,"paced":%t},{"period":"day","amount":%d,"paced":%t}]`,
			20+g.IntN(400), g.IntN(2) == 0, 200+g.IntN(2000), g.IntN(2) == 0)
		sometimes(
			4,
			`"schedule":{"starts_at":%q,"ends_at":%q,"hours":[{"from":%q,"to":"02:30"}],"paced":%t}`,
			in(
				oneOf(g, -day, time.Minute),
			),
			in(oneOf(g, day, 3*day)),
			oneOf(g, "03:00", "08:15"),
			funded && g.IntN(3) > 0,
		)
		g.ids, steps = append(g.ids, id), append(steps, step{open(id, opening, strings.Join(terms, ",")), ok})
	}
	return steps
}

// operation draws one of any type, which may well be refused.
func (g *grove) operation(now time.Time) op {
	key, amount, past := fmt.Sprint("k", len(g.made)), 1+g.Int64N(120), func(kind ledger.Type) op {
		for i := len(g.made) - 1; i >= 0; i-- {
			if g.made[i].Type == kind && g.IntN(2) == 0 {
				return g.made[i]
			}
		}
		return debit("none", 1).on(g.ids[0])
	}
	short, id := oneOf(g, 2*time.Second, 3*time.Minute, 2*time.Hour), oneOf(g, g.ids...)
	h, d, c := past(ledger.Hold), past(ledger.Debit), past(ledger.Credit)
	o := oneOf(g,
		debit(key, amount).on(id).partial(),
		debit(key, amount).on(id).force().occurred(now.Add(-short).Format(time.RFC3339)),
		hold(key, amount).on(id).partial().lasting(short),
		hold(key, amount).on(id).partial().lasting(short).chargedOnExpiry(),
		grant(key, amount, now.Add(short).Sub(curtain)).on(id),
		grant(key, 4*amount, now.Add(day).Sub(curtain)).on(id).priority(g.IntN(100)),
		adjust(key, 3*amount-200).on(id),
		capture(key, h.Key, amount/3).on(h.Account).final(g.IntN(2) == 0),
		renew(key, h.Key, amount/3).on(h.Account).reserving(amount/2).partial(),
		release(key, h.Key).on(h.Account),
		refund(key, d.Key, amount/10).on(d.Account),
		revoke(key, c.Key).on(c.Account),
	)
	if new(ledger.Operation(o.on("any"))).Check() != nil {
		return g.operation(now)
	}
	g.made = append(g.made, o)
	return o
}

func (g *grove) operations(now time.Time) (ops []op) {
	for range 1 + g.IntN(6) {
		ops = append(ops, g.operation(now))
	}
	return ops
}

func (g *grove) pause() time.Duration {
	return oneOf(g, 0, time.Second, 50*time.Second, 4*time.Minute, 70*time.Minute, 7*time.Hour)
}
