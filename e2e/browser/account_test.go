package browser

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestAnAdvertisersTree(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	wallet := acme()
	now := time.Now()
	wallet.Timezone = atNoon()
	s.create(
		t,
		wallet,
		ledger.NewAccount{
			ID:             "acme~order",
			Parent:         "acme",
			Currency:       "EUR",
			OpeningBalance: 40_000,
			Settings: ledger.Settings{
				Schedule: &ledger.Schedule{StartsAt: now.Add(-240 * time.Hour), EndsAt: now.Add(240 * time.Hour)},
			},
		},
		// Its id says nothing of its parent, and sorts before it.
		ledger.NewAccount{
			ID:       "acme~line",
			Parent:   "acme~order",
			Currency: "EUR",
			Kind:     ledger.Unfunded,
			Settings: ledger.Settings{
				Timezone: wallet.Timezone, Caps: []ledger.Cap{{Period: ledger.Day, Amount: 5_000}},
			},
		},
		ledger.NewAccount{ID: "acme~unrelated"},
	)
	testbed.MustGet(s.Debit(ctx, "acme~line", 8_000, client.Force(), client.OccurredAt(now.Add(-72*time.Hour))))
	testbed.MustGet(s.Debit(ctx, "acme~line", 700))
	testbed.MustGet(s.Hold(ctx, "acme~line", 50))
	testbed.MustGet(s.Debit(ctx, "acme~order", 200))
	testbed.MustGet(s.Debit(ctx, "acme", 100))

	b := open(t, s.URL+"/#/accounts/acme~order")
	b.reads("#tree td.name", "acme|acme~order|acme~line")
	b.reads("#tree .depth-2", "acme~line")
	b.reads("#tree td.number", "10.00|0.50|909.50|9.00|0.50|310.50|7.00|0.50|unfunded")
	b.reads("#tree .cap .number", "7.50 of 50.00")
	b.reads("#schedule :is(.badge, .cap)", "Open")

	b.activate("#tree .depth-2 a")
	b.reads("#spent", "87.00")
	b.reads("#verdict b", "Can spend 42.50 EUR now.")
	b.reads("#top-up, #grant", "")
}

func TestACustomersGrantsUsageAndOperations(t *testing.T) {
	t.Parallel()
	s := serve(t)
	ctx := t.Context()
	customer := acme()
	customer.Allowance = &ledger.Allowance{Amount: 5_000, Every: "month"}
	s.create(t, customer)
	model := func(name string) client.Option { return client.Metadata(ledger.Metadata{"model": name}) }
	testbed.MustGet(s.Credit(ctx, "acme", 3_000, client.Key("prepaid"), client.Priority(80)))
	testbed.MustGet(
		s.Credit(
			ctx,
			"acme",
			2_000,
			client.Key("promotion"),
			client.Priority(10),
			client.ExpiresAt(time.Now().Add(96*time.Hour)),
		),
	)
	testbed.MustGet(s.Debit(ctx, "acme", 100, model("small")))
	testbed.MustGet(s.Hold(ctx, "acme", 900, client.Key("job"), model("large")))
	testbed.MustGet(s.Capture(ctx, "acme", "job", 200, client.Key("part"), client.KeepHold()))
	testbed.MustGet(s.Capture(ctx, "acme", "job", 400, client.Key("rest")))
	testbed.MustGet(s.Refund(ctx, "acme", "rest", 150, client.Key("back")))

	b := open(t, s.URL+acmePage+"?tab=usage&from="+time.Now().AddDate(0, 0, -2).Format(time.DateOnly))
	b.reads("#grants td :is(a, b)", "promotion|14.50|50.00|prepaid|30.00")
	b.shows("#grants tr:first-child td:nth-child(2)", "in 4 days")
	b.reads(
		"#usage tbody tr:nth-child(-n+2) td:is(:first-child, :nth-child(4), :nth-child(5))",
		"large|6.00|1.50|small|1.00|0.00",
	)
	b.set("#group-by", "grant")
	b.reads("#usage tbody tr:first-child td:is(:first-child, :nth-child(4))", "promotion|7.00")

	b.activate("#tab [value=look-up]")
	b.fill("#operation-key", "nothing\r")
	b.shows("#look-up", `has no operation with the key "nothing"`)
	b.fill("#operation-key", "job\r")
	b.reads("#operation h3", "Hold of 9.00 EUR")
	b.shows("#operation", "Captured\n6.00\nRefunded\n1.50")
	b.reads("#look-up td.key", "part|rest|back")
	b.activate("#look-up tr:nth-child(2) td.key a")
	b.shows("#operation", "Refunded\n1.50\nLeft to refund\n2.50")
}
