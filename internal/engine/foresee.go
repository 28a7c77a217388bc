package engine

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// rowSet has the accounts and claims that Redis probably holds. A wrong guess costs only
// a row that was not needed, or a second script call. An account is a claim with no name, of age 0.
type rowSet struct{ slots [1 << 19]atomic.Uint32 }

var rowSeed = maphash.MakeSeed()

func (s *rowSet) slot(id journal.ClaimID) (*atomic.Uint32, uint32) {
	hash := maphash.Comparable(rowSeed, id)
	return &s.slots[hash%uint64(len(s.slots))], uint32(hash >> 32)
}

// has reports whether a row was added in this age or the one before.
func (s *rowSet) has(id journal.ClaimID, age uint32) bool {
	slot, mark := s.slot(id)
	return mark+age-slot.Load() <= 1
}

func (s *rowSet) add(id journal.ClaimID, age uint32) {
	slot, mark := s.slot(id)
	slot.Store(mark + age)
}

// age counts time in halves of the least that Redis keeps a claim.
func (e *Engine) age() uint32 {
	return uint32(time.Now().UnixNano() / max(1, int64(e.Retention.Keys/2)))
}

// noteCached remembers the rows that a script call has left in Redis.
func (p *Partition) noteCached(found *journal.Found, record *journal.Record) {
	for id := range found.Accounts {
		p.engine.cached.add(journal.ClaimID{Account: id}, 0)
	}
	if record == nil {
		return
	}
	for i := range record.Accounts {
		p.engine.cached.add(journal.ClaimID{Account: record.Accounts[i].ID}, 0)
	}
	for i, age := 0, p.engine.age(); i < len(record.Claims); i++ {
		p.engine.cached.add(record.Claims[i].ClaimID, age)
	}
}

// foresee asks for the rows that the rules are likely to read, so that one script
// call is enough. The script names any others.
func (p *Partition) foresee(g *group) {
	var last string
	age := p.engine.age()
	var listed map[string]bool
	account := func(id string) {
		if id == last || p.engine.cached.has(journal.ClaimID{Account: id}, 0) || p.engine.Of(id) != p {
			last = id
			return
		}
		if last = id; listed == nil {
			listed = map[string]bool{}
		}
		// An ancestor's id is the start of its budget's.
		for ; id != "" && !listed[id]; id = id[:max(0, strings.LastIndexByte(id, '~'))] {
			listed[id], g.Wanted.Accounts = true, append(g.Wanted.Accounts, id)
		}
	}
	for _, r := range g.requests {
		for i := range r.commands {
			c := &r.commands[i]
			if c.Type != ledger.Opening {
				account(c.Account)
			}
			if c.To != "" {
				account(c.To)
			}
			if c.Ref != "" || c.Code != "" {
				p.foreseeClaims(&g.Wanted, c, age)
			}
		}
	}
}

func (p *Partition) foreseeClaims(wanted *journal.Wanted, c *journal.Command, age uint32) {
	claim := func(account, kind, name string) {
		if id := (journal.ClaimID{Account: account, Kind: kind, Name: name}); !p.engine.cached.has(id, age) {
			wanted.Claims = append(wanted.Claims, id)
		}
	}
	switch c.Type {
	case ledger.Debit, ledger.Credit, ledger.Transfer, ledger.Posted, journal.Accept:
	case journal.Settle:
		claim(c.Account, journal.ClaimFlight, c.Ref)
	case ledger.Revocation:
		claim(c.Account, journal.ClaimCredit, c.Ref)
		wanted.Keys = append(wanted.Keys, journal.KeyID{Account: c.Account, Key: c.Ref})
	case ledger.Refund:
		claim(c.Account, journal.ClaimRefund, c.Ref)
		fallthrough
	case ledger.Void:
		wanted.Keys = append(wanted.Keys, journal.KeyID{Account: c.Account, Key: c.Ref})
	default:
		claim(c.Account, journal.ClaimHold, c.Ref)
	}
	if c.Code != "" {
		claim(c.Account, journal.ClaimItem, c.Code)
		if c.To != "" && p.engine.Of(c.To) == p {
			claim(c.To, journal.ClaimItem, c.Code)
		}
	}
}
