package engine

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// accountSet has the accounts that Redis probably holds. A wrong guess costs
// only a row that was not needed, or a second script call.
type accountSet struct{ slots [1 << 19]atomic.Uint32 }

var accountSeed = maphash.MakeSeed()

func (s *accountSet) slot(id string) (*atomic.Uint32, uint32) {
	hash := maphash.String(accountSeed, id)
	return &s.slots[hash%uint64(len(s.slots))], uint32(hash>>32) | 1
}

func (s *accountSet) has(id string) bool {
	slot, mark := s.slot(id)
	return slot.Load() == mark
}

func (s *accountSet) add(id string) {
	slot, mark := s.slot(id)
	slot.Store(mark)
}

// foresee asks for the rows that the rules are likely to read, so that one script
// call is enough. The script names any others.
func (p *Partition) foresee(g *group) {
	var last string
	var listed map[string]bool
	account := func(id string) {
		if id == last || p.engine.cached.has(id) || p.engine.Of(id) != p {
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
				p.foreseeClaims(&g.Wanted, c)
			}
		}
	}
}

func (p *Partition) foreseeClaims(wanted *journal.Wanted, c *journal.Command) {
	claim := func(account, kind, name string) {
		wanted.Claims = append(wanted.Claims, journal.ClaimID{Account: account, Kind: kind, Name: name})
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

// lookUp gives a group the cursor and its rows from SQL. While the database is away
// the group goes on offline, with only the requests that may. It reports whether any are left.
func (p *Partition) lookUp(g *group) bool {
	if !p.engine.outage.Load() {
		found, err := p.find(g)
		switch {
		case err == nil:
			p.syncer.Saw(found.Cursor)
			g.Found, g.Offline = found, false
			return true
		case errors.Is(err, persist.ErrNoPartition):
			p.fail(g.requests, Unavailable("the ledger was repartitioned, and this instance must be restarted"))
			return false
		case !persist.Away(err) || errors.Is(err, context.DeadlineExceeded) && p.journalAcks.Load() == 0:
			// The database is there and has the keys, or the callers' time ran out, which may have been short.
			p.fail(g.requests, p.engine.ProblemOf(err))
			return false
		}
		p.engine.noteOutage(err)
	}
	g.Found, g.Wanted, g.Offline = journal.Found{Cursor: p.syncer.Cursor()}, journal.Wanted{}, true
	return p.keep(g, noDatabase, func(r *request) bool { return !r.durable })
}

// find tries a broken connection again for as long as patience. It waits for a slow
// database as long as the callers do, unless a request that can do without it is kept waiting.
func (p *Partition) find(g *group) (journal.Found, error) {
	wanted, count := g.Wanted, len(g.Wanted.Keys)
	for _, r := range g.requests {
		count += len(r.commands)
	}
	wanted.Keys = append(make([]journal.KeyID, 0, count), wanted.Keys...)
	for _, r := range g.requests {
		for i := range r.commands {
			wanted.Keys = append(wanted.Keys, r.commands[i].ID())
		}
	}
	patient, deadline := time.Now().Add(patience), g.deadline()
	if deadline.Before(patient) {
		deadline = patient
	}
	ctx, cancel := context.WithDeadline(p.engine.running, deadline)
	defer cancel()
	impatience := time.AfterFunc(patience, func() {
		for ctx.Err() == nil && p.journalAcks.Load() == 0 {
			time.Sleep(probeEvery)
		}
		cancel()
	})
	defer impatience.Stop()
	for pause := time.Millisecond; ; pause = min(2*pause, probeEvery) {
		found, err := p.engine.DB.LookUp(ctx, p.Index, wanted)
		if err == nil || errors.Is(err, persist.ErrNoPartition) || !persist.Away(err) || ctx.Err() != nil || time.Now().After(patient) {
			return found, err
		}
		time.Sleep(pause)
	}
}
