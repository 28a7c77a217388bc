package demo

import (
	"fmt"
	"math"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// Every advertiser pays in through the register, which posts to clearing.
	bank     = "bank"
	register = "payments-in"
	clearing = "clearing"

	// An advertiser pays in every paymentSteps, and the money waits in the
	// register until parkedPayments more have come.
	paymentSteps   = 3 * stepsPerSecond
	parkedPayments = 4

	// winterOrder is an insertion order that is paced over its schedule, which began winterDays ago.
	winterOrder = "alpine~winter"
	winterDays  = 9
)

// placements repeats some, so that they are picked more often.
var placements = []string{
	"news/top", "news/top", "news/top", "news/article", "news/article",
	"sport/live", "sport/live", "weather/app", "video/pre-roll",
}

// A campaign is a budget that enters auctions.
type campaign struct {
	id string
	// perSecond is how many it enters, on average, and price what one costs.
	perSecond float64
	price     int64
	// bids says that it holds its bid and then pays the clearing price.
	bids bool
}

var campaigns = []campaign{
	{id: winterOrder + "~display", perSecond: 40, price: 10, bids: true},
	{id: winterOrder + "~video", perSecond: 4, price: 50},
	{id: "alpine~retargeting", perSecond: 30, price: 41},
	{id: "brightside~cold-brew", perSecond: 45, price: 18},
	{id: "kite~launch-video", perSecond: 20, price: 240, bids: true},
	{id: "kite~app-installs", perSecond: 8, price: 210},
	{id: "meadow~brand", perSecond: 3, price: 30},
}

// toppedUp are the budgets that payments go to in turn, so that the demo can run all day.
var toppedUp = []string{"alpine~retargeting", "brightside~cold-brew", "kite~launch-video"}

// advertisers lists each account after those that it names.
func advertisers(now time.Time) []ledger.NewAccount {
	alpine := wallet("alpine", "Alpine Outfitters", "Europe/Zurich", 148_250)
	brightside := wallet("brightside", "Brightside Coffee", "America/New_York", 12_800)
	kite := wallet("kite", "Kite Games", "Asia/Tokyo", 2_150)
	meadow := wallet("meadow", "Meadow Foods", "Asia/Kolkata", 7_400)

	inDays := func(days int) time.Time { return now.Truncate(time.Hour).AddDate(0, 0, days) }
	winterSchedule := &ledger.Schedule{StartsAt: inDays(-winterDays), EndsAt: inDays(12), Paced: true}
	weekdays := ledger.Hours{Days: []string{"mon", "tue", "wed", "thu", "fri"}, From: "07:00", To: "22:00"}
	springSchedule := &ledger.Schedule{
		StartsAt: inDays(3),
		EndsAt:   inDays(31),
		Hours:    []ledger.Hours{weekdays},
		Paced:    true,
	}
	winter := budget(alpine, "winter", 90_000, ledger.Settings{Schedule: winterSchedule})
	posting := &ledger.Posting{To: clearing, Every: ledger.Duration(10 * time.Second)}

	return []ledger.NewAccount{
		{ID: bank, OpeningBalance: 5_000_000 * dollar},
		{ID: clearing},
		{ID: register, Kind: ledger.Suspense, Settings: ledger.Settings{Posting: posting}},
		alpine, brightside, kite, meadow, winter,
		budget(winter, "display", 0, capped(pacedCap(ledger.Hour, 450))),
		budget(winter, "video", 0, capped(plainCap(ledger.Day, 4_000))),
		budget(alpine, "retargeting", 2_500, capped(pacedCap(ledger.Day, 900))),
		budget(alpine, "spring", 20_000, ledger.Settings{Schedule: springSchedule}),
		// Its rate limit is below its peaks, so that there are refusals to see.
		budget(brightside, "cold-brew", 4_000, ledger.Settings{RateLimit: 45}),
		budget(kite, "launch-video", 1_500, capped(pacedCap(ledger.Hour, 120), plainCap(ledger.Day, 600))),
		budget(kite, "app-installs", 900, capped(plainCap(ledger.Day, 40))),
		budget(meadow, "brand", 3_000, ledger.Settings{}),
	}
}

func wallet(id, name, zone string, dollars int64) ledger.NewAccount {
	return ledger.NewAccount{
		ID:             id,
		OpeningBalance: dollars * dollar,
		Settings: ledger.Settings{
			Timezone:     zone,
			LowAvailable: &ledger.LowAvailable{Amount: 2_500 * dollar},
			Metadata:     ledger.Metadata{"advertiser": name},
		},
	}
}

// budget is an unfunded one if it has no dollars.
func budget(parent ledger.NewAccount, name string, dollars int64, settings ledger.Settings) ledger.NewAccount {
	settings.Timezone = parent.Timezone
	account := ledger.NewAccount{
		ID:             parent.ID + "~" + name,
		Parent:         parent.ID,
		OpeningBalance: dollars * dollar,
		Settings:       settings,
	}
	if dollars == 0 {
		account.Kind = ledger.Unfunded
	}
	return account
}

func capped(caps ...ledger.Cap) ledger.Settings { return ledger.Settings{Caps: caps} }

func plainCap(period ledger.Period, dollars int64) ledger.Cap {
	return ledger.Cap{Period: period, Amount: dollars * dollar}
}

func pacedCap(period ledger.Period, dollars int64) ledger.Cap {
	return ledger.Cap{Period: period, Amount: dollars * dollar, Paced: true}
}

// advertisersPast books the days of the winter order so far, and takes a campaign to its cap.
func advertisersPast(now time.Time) []ledger.Operation {
	past := []ledger.Operation{{Type: ledger.Debit, Account: "kite~app-installs", Amount: 40 * dollar}}
	for day := range winterDays {
		for i, line := range []string{"~display", "~video"} {
			past = append(past, ledger.Operation{
				Type:       ledger.Debit,
				Account:    winterOrder + line,
				Key:        fmt.Sprint("day-", day+1),
				Amount:     int64(2_300-900*i+17*day) * dollar,
				Force:      true,
				OccurredAt: now.AddDate(0, 0, day-winterDays),
				Metadata:   ledger.Metadata{"placement": placements[(2*day+i)%len(placements)]},
			})
		}
	}
	return past
}

// auctions follow a wave of each campaign's own, so that the charts have a shape.
func (s *Simulation) auctions() (operations []ledger.Operation) {
	seconds := float64(s.steps) / stepsPerSecond
	for i, c := range campaigns {
		wave := 1 + 0.45*math.Sin(seconds/float64(7+2*i)+float64(i))
		for range s.thisStep(c.perSecond * wave) {
			op := ledger.Operation{
				Type:     ledger.Debit,
				Account:  c.id,
				Amount:   c.price/2 + s.random.Int64N(c.price),
				Metadata: ledger.Metadata{"placement": s.pick(placements)},
			}
			if c.bids {
				op.Type = ledger.Hold
				op.ExpiresIn = ledger.Duration(10 * time.Second)
			} else {
				// The last of a cap is spent too, so that reaching it blocks.
				op.Partial = true
			}
			operations = append(operations, op)
		}
	}
	return operations
}

// settleBids pays for most bids, frees those that lost, and leaves a few to expire.
func (s *Simulation) settleBids() (operations []ledger.Operation) {
	for _, bid := range s.bids {
		op := ledger.Operation{Type: ledger.Release, Account: bid.Account, Ref: bid.Key}
		luck := s.random.IntN(100)
		if luck < 70 {
			op.Type = ledger.Capture
			op.Amount = bid.Amount - s.random.Int64N(bid.Amount/3+1)
		}
		if luck < 99 {
			operations = append(operations, op)
		}
	}
	s.bids = nil
	return operations
}

// payments parks one payment, passes the oldest on to a wallet, and raises a budget by as much.
func (s *Simulation) payments() []ledger.Operation {
	if s.steps%paymentSteps != 0 {
		return nil
	}
	amount := (2 + s.random.Int64N(4)) * dollar
	operations := []ledger.Operation{{Type: ledger.Transfer, Account: bank, To: register, Amount: amount}}
	if len(s.parked) < parkedPayments {
		return operations
	}
	payment := s.parked[0]
	s.parked = s.parked[1:]
	line := toppedUp[s.steps/paymentSteps%len(toppedUp)]
	toWallet := ledger.Operation{
		Type:    ledger.Transfer,
		Account: register,
		To:      ledger.Root(line),
		Amount:  payment.Amount,
		Code:    payment.Code,
	}
	return append(operations, toWallet, ledger.Operation{Type: ledger.Credit, Account: line, Amount: payment.Amount})
}
