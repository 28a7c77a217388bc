package engine

import (
	"strings"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// age counts time in halves of the least that Redis keeps a claim.
func (e *Engine) age() uint32 {
	return uint32(time.Now().UnixNano() / max(1, int64(e.Retention.Claims/2)))
}

// noteCached remembers the rows that a script call has left in Redis.
func (p *Partition) noteCached(found *journal.Found, applied *cache.Applied) {
	cached := &p.engine.cached
	for id := range found.Accounts {
		cached.addAccount(id)
	}
	if applied.Record == nil {
		return
	}
	for i := range applied.Record.Accounts {
		cached.addAccount(applied.Record.Accounts[i].ID)
	}
	age := p.engine.age()
	for i := range applied.Record.Claims {
		cached.addClaim(applied.Record.Claims[i].ClaimID, age)
	}
}

// prefetcher lists the rows that the rules are likely to read, and that Redis probably lacks.
type prefetcher struct {
	partition *Partition
	wanted    *journal.Wanted
	age       uint32
	listed    map[string]bool
}

// prefetch asks the look-up for such rows, so that one script call is enough. The script names any others.
func (p *Partition) prefetch(g *group) {
	f := prefetcher{partition: p, wanted: &g.Wanted, age: p.engine.age()}
	for _, c := range g.commands() {
		if c.Type != ledger.Opening {
			f.account(c.Account)
		}
		for leg := range c.EachLeg {
			f.account(leg.To)
			if c.Code != "" && p.engine.Of(leg.To) == p {
				f.claim(leg.To, journal.ClaimItem, c.Code)
			}
		}
		if c.Ref != "" {
			f.referred(c)
		}
		if c.Code != "" {
			f.claim(c.Account, journal.ClaimItem, c.Code)
		}
	}
}

func (f *prefetcher) account(id string) {
	engine := f.partition.engine
	if engine.cached.hasAccount(id) || engine.Of(id) != f.partition {
		return
	}
	if f.listed == nil {
		f.listed = map[string]bool{}
	}
	for ; id != "" && !f.listed[id]; id = likelyParent(id) {
		f.listed[id] = true
		f.wanted.Accounts = append(f.wanted.Accounts, id)
	}
}

// likelyParent is the start of an id up to its last "~", or "" if it has none.
func likelyParent(id string) string { return id[:max(0, strings.LastIndexByte(id, '~'))] }

func (f *prefetcher) claim(account, kind, name string) {
	id := journal.ClaimID{Account: account, Kind: kind, Name: name}
	if !f.partition.engine.cached.hasClaim(id, f.age) {
		f.wanted.Claims = append(f.wanted.Claims, id)
	}
}

// referred asks for what the rule of a command reads of the operation that it refers to.
func (f *prefetcher) referred(c *journal.Command) {
	switch c.Type {
	case ledger.Capture, ledger.Release, ledger.Renewal, ledger.Expiry:
		f.claim(c.Account, journal.ClaimHold, c.Ref)
	case journal.Settle:
		f.claim(c.Account, journal.ClaimTransit, c.Extra.Transit)
		if c.Extra.Reverses || c.Extra.EntryType == ledger.Refund {
			f.claim(c.Account, journal.ClaimRefund, c.Ref)
			f.wanted.Keys = append(f.wanted.Keys, c.RefID())
		}
	case ledger.Revocation:
		f.claim(c.Account, journal.ClaimCredit, c.Ref)
		f.wanted.Keys = append(f.wanted.Keys, c.RefID())
	case ledger.Refund:
		f.claim(c.Account, journal.ClaimRefund, c.Ref)
		f.wanted.Keys = append(f.wanted.Keys, c.RefID())
	case ledger.Void:
		f.wanted.Keys = append(f.wanted.Keys, c.RefID())
	}
}
