package demo

import (
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// Impressions cost fractions of a cent, so the accounts count in 1/10,000.
	scale  = 4
	dollar = 10_000

	// Every wallet's owner pays in through the register, which posts to clearing.
	bank     = "bank"
	register = "payments-in"
	clearing = "clearing"
)

// A campaign is a budget under its advertiser's wallet.
type campaign struct {
	id     string
	budget int64
	// perSecond is how many auctions it enters, on average, and price what one costs.
	perSecond float64
	price     int64
	// bids says that it holds its bid and then pays the clearing price.
	bids bool
	caps []ledger.Cap
	// rateLimit, where set, is below its peaks, so that there are refusals to see.
	rateLimit int64
}

var wallets = []struct {
	id, name, zone string
	opening        int64
}{
	{"alpine", "Alpine Outfitters", "Europe/Zurich", 48_250 * dollar},
	{"brightside", "Brightside Coffee", "America/New_York", 12_800 * dollar},
	{"kite", "Kite Games", "Asia/Tokyo", 2_150 * dollar},
}

var campaigns = []campaign{
	{id: "alpine~winter-sale", budget: 9_000 * dollar, perSecond: 70, price: 24, bids: true, caps: []ledger.Cap{
		{Period: ledger.Hour, Amount: 450 * dollar, Paced: true}, {Period: ledger.Day, Amount: 2_500 * dollar},
	}},
	{id: "alpine~retargeting", budget: 2_500 * dollar, perSecond: 45, price: 41, caps: []ledger.Cap{
		{Period: ledger.Day, Amount: 1_200 * dollar, Paced: true},
	}},
	{id: "brightside~cold-brew", budget: 4_000 * dollar, perSecond: 60, price: 18, rateLimit: 60},
	{id: "brightside~loyalty", budget: 600 * dollar, perSecond: 12, price: 95, bids: true, caps: []ledger.Cap{
		{Period: ledger.Week, Amount: 500 * dollar, Paced: true},
	}},
	{id: "kite~launch-video", budget: 1_500 * dollar, perSecond: 25, price: 240, bids: true, caps: []ledger.Cap{
		{Period: ledger.Hour, Amount: 120 * dollar, Paced: true}, {Period: ledger.Day, Amount: 600 * dollar},
	}},
	{id: "kite~app-installs", budget: 90 * dollar, perSecond: 8, price: 210},
}

// accounts lists each account after those that it names.
func accounts() []ledger.NewAccount {
	all := []ledger.NewAccount{
		{ID: bank, OpeningBalance: 5_000_000 * dollar},
		{ID: clearing},
		{ID: register, Kind: ledger.Suspense, Settings: ledger.Settings{
			Posting: &ledger.Posting{To: clearing, Every: ledger.Duration(10 * time.Second)},
		}},
	}
	zones := map[string]string{}
	for _, w := range wallets {
		zones[w.id] = w.zone
		all = append(all, ledger.NewAccount{ID: w.id, OpeningBalance: w.opening, Settings: ledger.Settings{
			Timezone: w.zone, LowBalance: new(int64(2_500 * dollar)), Metadata: ledger.Metadata{"advertiser": w.name},
		}})
	}
	for _, c := range campaigns {
		wallet := ledger.Root(c.id)
		all = append(all, ledger.NewAccount{ID: c.id, Parent: wallet, OpeningBalance: c.budget, Settings: ledger.Settings{
			Timezone: zones[wallet], Caps: c.caps, RateLimit: c.rateLimit,
		}})
	}
	for i := range all {
		all[i].Currency, all[i].Scale = "USD", new(scale)
	}
	return all
}
