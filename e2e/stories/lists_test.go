package stories

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func found(q ledger.AccountQuery) deed {
	return deed{fmt.Sprintf("accounts by %+v", q), func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.Account], error) {
			paged := q
			paged.Paging = p
			return s.Reader.Accounts(s.ctx, paged)
		})
	}}
}

func TestAccountsAreFoundByParentAndByAnyPart(t *testing.T) {
	play(t, []step{
		{open("a", 9, ""), ok},
		{open("a~Line_1", 0, underA), ok},
		{open("a~line21", 5, underA), ok},
		{open("a~line21~x", 5, `"parent":"a~line21"`), ok},
		{found(ledger.AccountQuery{Parent: "a"}), lists("id=a~Line_1", "id=a~line21")},
		{found(ledger.AccountQuery{Contains: "lINE"}), lists("id=a~Line_1", "id=a~line21", "id=a~line21~x")},
		{found(ledger.AccountQuery{Contains: "e_1"}), lists("id=a~Line_1")},
		{found(ledger.AccountQuery{Contains: "l%1"}), lists()},
		{found(ledger.AccountQuery{Contains: `!`}), lists()},
		{found(ledger.AccountQuery{Contains: `\'`}), lists()},
		{found(ledger.AccountQuery{Contains: "1", Parent: "a", Attention: true}), lists("id=a~Line_1")},
	})
}

func TestAttentionLooksBeyondOneReadOfAccounts(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		accounts := make([]ledger.NewAccount, 5002)
		for i := range accounts {
			accounts[i] = ledger.NewAccount{ID: fmt.Sprintf("a~%04d", i), OpeningBalance: 1}
		}
		// The first account's parent is the last.
		accounts[4999].OpeningBalance, accounts[5001].OpeningBalance, accounts[0].Parent = 0, 0, "a~5001"
		slices.Reverse(accounts)
		s.CreateAccounts(s.ctx, accounts)
		s.play(
			[]step{
				{
					found(ledger.AccountQuery{Attention: true}),
					lists("id=a~0000 blocked_by.account=a~5001", "id=a~4999", "id=a~5001"),
				},
			},
		)
	}, servers)
}

func TestAFrozenSplitAccountNeedsAttention(t *testing.T) {
	playAcross(t, 2, []step{
		{open("a", 9, `"shards":2`), ok},
		{found(ledger.AccountQuery{Attention: true}), lists()},
		{change("a", `"status":"frozen"`), ok},
		{found(ledger.AccountQuery{Attention: true}), lists("id=a spendable=0 blocked_by.code=account_frozen")},
	})
}

// campaign is a random set of trees with every kind of limit, near enough to each that most come and go.
type campaign struct {
	*stage
	*rand.Rand
	ids  []string
	keys int
}

func (c *campaign) oneOf(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c *campaign) after(most time.Duration) time.Time {
	return time.UnixMilli(c.clock.Load() + 1 + c.Int64N(most.Milliseconds())).UTC()
}

func (c *campaign) settings(funded bool) (settings ledger.Settings) {
	ends := `"ends_at":"` + c.after(90*time.Hour).Add(time.Hour).Format(time.RFC3339) + `"`
	hours := c.oneOf(
		"",
		`,"hours":[{"from":"22:10","to":"16:30"}]`,
		`,"hours":[{"days":["fri","sun"],"from":"01:00","to":"23:00"}]`,
	)
	text := fmt.Sprintf(
		`{"timezone":%q%s%s%s%s%s}`,
		c.oneOf("UTC", "Europe/Berlin", "Asia/Kolkata"),
		c.oneOf(
			"",
			"",
			`,"caps":[{"period":"hour","amount":40}]`,
			`,"caps":[{"period":"day","amount":900,"paced":true},{"period":"week","amount":999}]`,
		),
		c.oneOf(
			"",
			"",
			`,"schedule":{`+ends+hours+`}`,
			fmt.Sprintf(`,"schedule":{%s%s,"paced":%t}`, ends, hours, funded),
		),
		c.oneOf("", "", "", `,"low_available":{"amount":100}`, `,"low_available":{"amount":60}`),
		c.oneOf("", "", `,"overdraft":20`),
		c.oneOf("", "", "", "", "", "", "", "", "", `,"status":"frozen"`),
	)
	c.must(json.Unmarshal([]byte(text), &settings))
	if !funded {
		settings.LowAvailable = nil
	}
	if funded && c.IntN(4) == 0 {
		c.must(
			json.Unmarshal(
				[]byte(`{"amount":70,"every":"`+c.oneOf("7m", "day")+`","rollover_max":20}`),
				&settings.Allowance,
			),
		)
	}
	return settings
}

func newCampaign(s *stage, seed uint64) *campaign {
	// The clocks of Berlin change in two days.
	s.clock.Store(moment("2030-03-29T09:00:00Z").UnixMilli())
	c := &campaign{stage: s, Rand: rand.New(rand.NewPCG(seed, 0))}
	for range 30 {
		c.grow()
	}
	return c
}

// grow adds an account. A parent's id need not start its budget's, nor come before it.
func (c *campaign) grow() {
	account := ledger.NewAccount{ID: fmt.Sprint("w", len(c.ids)), OpeningBalance: c.Int64N(3) * c.Int64N(3000)}
	if len(c.ids) > 0 && c.IntN(3) > 0 {
		account.Parent = c.ids[c.IntN(min(len(c.ids), 5))]
		account.ID = fmt.Sprint(ledger.Root(account.Parent), "~", 999-len(c.ids))
	}
	if account.Parent != "" && c.IntN(3) == 0 {
		account.Kind, account.OpeningBalance = ledger.Unfunded, 0
	}
	account.Settings = c.settings(account.Kind == "")
	if problem := account.Check(); problem != nil {
		c.t.Fatal(problem)
	}
	if problem := c.CreateAccounts(c.ctx, []ledger.NewAccount{account})[0].Error; problem != nil {
		c.t.Fatal(problem)
	}
	c.ids = append(c.ids, account.ID)
}

// stir spends, credits and changes a little. Refusals do not matter.
func (c *campaign) stir() {
	accounts, err := c.Reader.Live(c.ctx, c.ids)
	c.must(err)
	var ops []ledger.Operation
	for range 6 {
		a := accounts[c.IntN(len(accounts))]
		c.keys++
		op := ledger.Operation{
			Type:    ledger.Debit,
			Account: a.ID,
			Key:     fmt.Sprint("k", c.keys),
			Amount:  max(1, *a.Spendable-c.Int64N(2)),
		}
		switch c.IntN(6) {
		case 0:
			op.Type = ledger.Hold
		case 1:
			op.Type, op.Amount = ledger.Credit, 1+c.Int64N(5000)
		case 2:
			op.Type, op.Amount, op.ExpiresAt = ledger.Credit, 1+c.Int64N(500), c.after(3*time.Hour)
		case 3:
			_, err := c.Change(
				c.ctx,
				a.ID,
				ledger.AllSettingNames,
				ledger.AccountChange{Settings: c.settings(a.Kind == ledger.Standard)},
			)
			c.must(err)
			continue
		}
		ops = append(ops, op)
	}
	c.Apply(c.ctx, ops, ledger.AckDatabase)
}

func (c *campaign) passTime() {
	c.clock.Store(c.after([]time.Duration{time.Second, 2 * time.Minute, 5 * time.Hour}[c.IntN(3)]).UnixMilli())
}

func TestAttentionAgreesWithBlockedBy(t *testing.T) {
	onEach(t, 2, func(s *stage) {
		c, codes, fine := newCampaign(s, 1), map[ledger.Code]int{}, 0
		for round := range 160 {
			if round%2 == 0 {
				c.stir()
			} else {
				c.passTime()
			}
			all, err := s.Reader.Accounts(s.ctx, ledger.AccountQuery{Paging: ledger.Paging{Limit: 100}})
			s.must(err)
			want := slices.DeleteFunc(all.Data, func(a ledger.Account) bool {
				codes[a.BlockedBy.Code]++
				return !a.Blocked() && !a.Low()
			})
			fine += len(c.ids) - len(want)
			got, err := s.Reader.Accounts(
				s.ctx,
				ledger.AccountQuery{Attention: true, Paging: ledger.Paging{Limit: 100}},
			)
			s.must(err)
			for i := range want {
				if i >= len(got.Data) || got.Data[i].ID != want[i].ID {
					s.t.Fatalf("round %d, at %s, left out %s", round, s.Engine.Now().UTC(), encode(want[i]))
				}
			}
			if len(got.Data) != len(want) {
				s.t.Fatalf("round %d listed %d accounts, want %d", round, len(got.Data), len(want))
			}
		}
		if len(codes) < 5 || fine < 500 {
			s.t.Fatalf("too little variety: %v, and %d needed no attention", codes, fine)
		}
	}, servers)
}
