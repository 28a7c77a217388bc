package client_test

import (
	"errors"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestGrantsRenewalsAndAdjustmentsAgainstTheService(t *testing.T) {
	ctx := t.Context()
	url := testbed.Serve(t).URL
	for id, config := range map[string]client.Config{"alone": {}, "merged": {Merge: true}} {
		c := connect(t, url, config)
		yesterday := time.Now().Add(-24 * time.Hour).Truncate(time.Second)
		leaves := func(balance, held int64) func(*ledger.Result, error) {
			return func(r *ledger.Result, err error) {
				t.Helper()
				if err != nil || r.Balance != balance || r.Held != held {
					t.Fatalf("%s: got %+v, %v; want a balance of %d with %d held", id, r, err, balance, held)
				}
			}
		}
		opened, err := c.CreateAccount(ctx, ledger.NewAccount{ID: id, OpeningBalance: 100})
		if err != nil {
			t.Fatal(err)
		}
		leaves(
			150,
			0,
		)(
			c.Credit(ctx, id, 50, client.Key("pack"), client.Priority(0), client.ExpiresAt(time.Now().Add(time.Hour))),
		)
		leaves(150, 20)(c.Hold(ctx, id, 20, client.Key("h"), client.CaptureOnExpiry()))
		leaves(145, 15)(c.Renew(ctx, id, "h", 5))
		leaves(145, 30)(c.Renew(ctx, id, "h", 0, client.Reserve(30)))
		grants, err := c.Grants(ctx, id)
		if err != nil || len(grants) != 1 || grants[0].Priority != 0 || grants[0].Held != 30 {
			t.Fatalf("the grants are %+v, %v", grants, err)
		}
		leaves(142, 0)(c.Renew(ctx, id, "h", 8, client.Reserve(0)))
		leaves(100, 0)(c.Revoke(ctx, id, "pack"))
		leaves(90, 0)(c.Adjust(ctx, id, -10))
		leaves(0, 0)(c.AdjustTo(ctx, id, 0))
		leaves(-3, 0)(c.Debit(ctx, id, 3, client.Force(), client.OccurredAt(yesterday)))
		rows, err := c.Usage(ctx, ledger.UsageQuery{Account: id, From: yesterday, GroupBy: "grant"})
		if err != nil || len(rows) != 2 || rows[0].Spent != 3 || rows[1].Spent != 8 {
			t.Fatalf("the usage is %+v, %v", rows, err)
		}

		if a, err := c.Account(ctx, id); err != nil || !a.Blocked() || *a.Spendable != 0 {
			t.Fatalf("the account is %+v, %v", a, err)
		}
		a, err := c.ChangeIf(ctx, id, opened.SettingsVersion, ledger.Settings{Overdraft: 10}, "overdraft")
		if err != nil || a.Blocked() || *a.Spendable != 7 {
			t.Fatalf("the change gave %+v, %v", a, err)
		}
		_, err = c.ChangeIf(ctx, id, opened.SettingsVersion, ledger.Settings{Overdraft: 20}, "overdraft")
		if !errors.Is(err, ledger.SettingsChanged) {
			t.Fatalf("a stale change gave %v", err)
		}
	}
}
