package games

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// An entry is the part of a line of the feed that the games read.
type entry struct {
	Account, Key, Type, Ref string
	Counterparty            string
	Legs                    []struct{ Amount int64 }
	Version, Delta, Amount  int64
	At                      time.Time
	// Copy marks an ancestor's entry for the spending of a budget.
	Copy   bool
	Grants []struct{ Repaid int64 }
}

// The types of entry that move money fall into three classes.
var (
	// spendingTypes have one side, but for their legs, and change an account together with its ancestors.
	spendingTypes = []string{"debit", "capture", "renewal", "refund", "expiry", "release"}
	// fundingTypes have one side, and change one account.
	fundingTypes = []string{"opening", "credit", "adjustment", "revocation", "allowance", "activation", "lapse"}
	// Every other type has two sides, or moves nothing.
)

// readFeed adds the entries that have been committed since the last call.
func (g *game) readFeed() {
	for {
		query := url.Values{"limit": {"1000"}}
		if g.feedCursor != "" {
			query.Set("after", g.feedCursor)
		}
		fresh := read[page[entry]](g, "/v1/entries?"+query.Encode())
		for _, e := range fresh.Data {
			g.seen[e.Type]++
			g.count("legs of a "+e.Type, len(e.Legs) > 1)
			g.count("refund from another partition", e.Type == "refund" && e.Counterparty != "" && !e.Copy)
			g.count("repaid debt", len(e.Grants) > 0 && e.Grants[0].Repaid > 0)
		}
		g.entries = append(g.entries, fresh.Data...)
		g.feedCursor = fresh.Next
		if !fresh.More {
			return
		}
	}
}

// checkBooks brings the ledger to rest, and checks its total and its entries.
func (g *game) checkBooks() {
	g.Helper()
	g.topUp()
	g.awaitJobs()
	// An operation has an account write what time has done to it, and a void works on any account.
	for _, a := range g.accounts {
		g.send(g.newOperation("void", a.id, object{"ref": "never sent"}))
	}
	g.readFeed()
	g.checkReceipts()
	g.checkTotal()
	g.checkUsage()
	g.command("reconcile", g.stores.flags()...)
}

// checkReceipts wants one entry for each operation that succeeded, of the amount in its reply, and none for any other.
func (g *game) checkReceipts() {
	g.Helper()
	unmatched := map[string]receipt{}
	for _, r := range g.applied {
		// A transfer that is rejected has entries too. The total shows whether its two sides agree.
		if r.kind != "void" && r.kind != "transfer" {
			unmatched[r.key] = r
		}
	}
	signs := map[string]int64{"credit": 1, "refund": 1, "debit": -1, "revocation": -1}
	for _, e := range withRefundsJoined(g.entries) {
		if e.Copy || e.Type == "void" || isOwn(e.Key) || !slices.Contains(operationKinds, e.Type) {
			continue
		}
		r := unmatched[e.Key]
		delete(unmatched, e.Key)
		sign, signed := signs[e.Type]
		if g.isUnstarted(e) {
			sign = 0
		}
		if r.kind != e.Type || r.account != e.Account || r.amount != e.Amount || signed && e.Delta != sign*r.amount {
			g.Fatalf("the entry %+v does not fit its reply, %+v", e, r)
		}
	}
	if len(unmatched) > 0 {
		g.Fatalf("operations succeeded and have no entry: %+v", unmatched)
	}
}

// isUnstarted reports whether an entry gives or revokes a grant that is yet to start.
func (g *game) isUnstarted(e entry) bool {
	name := map[string]string{"credit": e.Key, "revocation": e.Ref}[e.Type]
	// A grant that a jump of the clock has started stays so when the time is mended.
	startedBefore := func(other entry) bool {
		return other.Type == "activation" && other.Ref == name && other.Version < e.Version
	}
	if name == "" || slices.ContainsFunc(g.entries, startedBefore) {
		return false
	}
	return slices.ContainsFunc(g.applied, func(r receipt) bool {
		startsAt, _ := r.body["starts_at"].(time.Time)
		return r.key == name && startsAt.After(e.At)
	})
}

// checkTotal wants the accounts that have no parent to hold what the operations with one side gave and took.
// A budget's balance is only a limit on its wallet's money.
func (g *game) checkTotal() {
	g.Helper()
	want, got := map[string]int64{}, map[string]int64{}
	for _, e := range g.entries {
		a := g.account(e.Account)
		spends := slices.Contains(spendingTypes, e.Type) && !e.Copy
		funds := slices.Contains(fundingTypes, e.Type) && a.parent == ""
		if spends || funds {
			want[a.currency] += e.oneSided()
		}
	}
	for _, live := range g.liveAccounts() {
		if a := g.account(live.ID); a.parent == "" {
			got[a.currency] += live.Balance
		}
	}
	if !maps.Equal(got, want) {
		g.Fatalf("the ledger's total is %v, but the operations with one side add up to %v", got, want)
	}
}

// unwind ends a game. It takes back all the spending that it can, and ends every grant. Whatever a
// grant gave is then gone, so each account must be left with the plain money that it got.
func (g *game) unwind() {
	g.Helper()
	for _, a := range g.accounts {
		g.call(http.MethodPatch, accountPath(a.id), "", object{"allowance": nil})
	}
	for _, r := range slices.Clone(g.applied) {
		switch {
		case r.kind == "hold":
			g.send(g.newOperation("release", r.account, object{"ref": r.key}))
		case slices.Contains(referents["refund"], r.kind):
			g.send(g.newOperation("refund", r.account, object{"ref": r.key}))
		}
	}
	g.endGrants()
	g.checkBooks()
	for _, live := range g.liveAccounts() {
		g.checkPlainMoney(g.account(live.ID), live.Balance)
	}
}

// endGrants revokes the grants that credits gave, and waits for those of allowances to expire.
func (g *game) endGrants() {
	type grant struct {
		Grant     string
		ExpiresAt time.Time `json:"expires_at"`
	}
	last := g.now()
	for _, a := range g.accounts {
		for _, live := range read[page[grant]](g, accountPath(a.id)+"/grants").Data {
			if g.isGrant(live.Grant) {
				g.send(g.newOperation("revocation", a.id, object{"ref": live.Grant}))
			} else if live.ExpiresAt.After(last) {
				last = live.ExpiresAt
			}
		}
	}
	g.setClock(last)
}

// isOwn reports whether a key, or the name of a grant, is one that the service has made.
func isOwn(name string) bool { return strings.HasPrefix(name, "§") }

// isGrant reports whether a key is that of a credit which the game sent as a grant.
func (g *game) isGrant(key string) bool {
	return slices.ContainsFunc(g.applied, func(r receipt) bool { return r.key == key && r.isGrant() })
}

// checkPlainMoney judges an account that has no grant left. It goes by the requests and the deltas,
// and not by what the entries say that they did to grants.
func (g *game) checkPlainMoney(a account, balance int64) {
	g.Helper()
	var plain, spent int64
	for _, e := range g.entries {
		switch {
		case e.Account != a.id:
		case slices.Contains(spendingTypes, e.Type) && !g.refundsTransfer(e):
			spent -= e.Delta
		case e.Type == "allowance", e.Type == "activation", e.Type == "lapse":
		case e.Type == "credit" && g.isGrant(e.Key), e.Type == "revocation" && (isOwn(e.Ref) || g.isGrant(e.Ref)):
		default:
			plain += e.Delta
		}
	}
	// Grants may have paid for the spending that could not be refunded, and for an opening debt.
	least := plain - spent
	most := plain + max(0, -a.opening)
	if balance > most {
		g.Fatalf("%s got %d in plain money and has %d, so a grant has become money", a.id, most, balance)
	}
	if balance < least {
		g.Fatalf("%s got %d in plain money and spent %d, but has only %d", a.id, plain, spent, balance)
	}
	g.count("exact books", least == most)
}
