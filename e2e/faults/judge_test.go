package faults

import (
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// score counts operations by key, however often each was sent.
type score struct {
	faults                    int
	acked, lost, doubled      int
	journalAcked, journalLost int
	linearized, replayed      int
	rebuilds                  int64
	kinds                     map[string]int
}

func (s *score) add(other score) {
	s.faults += other.faults
	s.acked += other.acked
	s.lost += other.lost
	s.doubled += other.doubled
	s.journalAcked += other.journalAcked
	s.journalLost += other.journalLost
	s.linearized += other.linearized
	s.replayed += other.replayed
	s.rebuilds += other.rebuilds
	if s.kinds == nil {
		s.kinds = map[string]int{}
	}
	for kind, n := range other.kinds {
		s.kinds[kind] += n
	}
}

// judge holds what the clients were told against the model, SQL and reconcile.
// If Redis lost data, refusals and journal acks may rest on what it lost.
func (r *rig) judge(c *crowd, i *instance, redisLost bool) (s score) {
	s.linearized = r.checkLinearizable(c, redisLost)

	r.awaitJobs(i)
	b := r.readBooks()
	b.checkHistories(r.T)
	c.follower.check(r.T, i.Caller, b)
	s.replayed = r.checkTree(c, b)
	if s.replayed == 0 {
		r.Error("the model played nothing of the tree")
	}
	r.checkMarket(c, b)
	r.checkMarketCutOffs(i, b)
	for id, a := range b {
		if inMarket(id) {
			a.checkFunds(r.T)
			delete(b, id)
			continue
		}
		if inTree(id) {
			continue
		}
		if id != clearing && !slices.Contains(registers, id) { // posting is forced
			a.checkFunds(r.T)
		}
		a.checkClaims(r.T)
	}
	for _, register := range registers {
		b.checkPosting(r.T, register, clearing)
	}
	r.checkCalls(c, b, &s)
	if s.journalLost > 0 && !redisLost {
		r.Errorf("%d journal acks were lost, though Redis lost nothing", s.journalLost)
	}
	r.checkConservation(c, b)

	for _, id := range slices.Concat(hotFamily, wallets, []string{fast, clearing}) {
		i.shows(id, b[id].balance)
	}
	// The slack covers a frozen instance and a loaded machine. The stories on
	// stalls keep a store frozen until the answers are in.
	if c.slowest > 20*time.Second {
		r.Errorf("a request took %s", c.slowest)
	}
	r.reconciles()
	return s
}

func (r *rig) checkLinearizable(c *crowd, redisLost bool) int {
	var opened model.Ledger
	for _, spec := range c.specs {
		if slices.Contains(hotFamily, spec.ID) {
			opened.Create(spec)
		}
	}
	var history []porcupine.Operation
	for _, made := range c.calls {
		durable := made.reply.OK() || made.reply.Code == "key_voided" || made.reply.Code == "already_applied"
		if slices.Contains(hotFamily, made.op.Account) && made.reply.Answered() && (durable || !redisLost) {
			history = append(
				history,
				porcupine.Operation{
					Input:  made.op,
					Output: made.reply,
					Call:   int64(made.start),
					Return: int64(made.end),
				},
			)
		}
	}
	result := porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return &opened },
		Step: func(state, op, reply any) (bool, any) {
			next := *state.(*model.Ledger)
			return next.Apply(op.(model.Op)).Admits(reply.(model.Reply)), &next
		},
		Equal: func(a, b any) bool { return a.(*model.Ledger).Same(b.(*model.Ledger)) },
	}, history, testbed.Patience)
	if result != porcupine.Ok {
		r.Errorf("Porcupine finds no order for the %d operations on the hot accounts: %s", len(history), result)
	}
	return len(history)
}

// awaitJobs waits until expiry, delivery and posting have nothing left to do.
func (r *rig) awaitJobs(i *instance) {
	testbed.Eventually(r.T, "the jobs to finish", func() bool {
		i.drain()
		for _, register := range registers {
			moved := r.number(`SELECT coalesce(max(version), 0) FROM entries
				WHERE account = $1 AND delta <> 0 AND type <> 'posting'`, register)
			if i.postedVersion(register) < moved {
				return false
			}
		}
		return i.status().Backlog == 0 && r.number(`
			SELECT count(*) FROM claims
			WHERE state = 'open' AND (kind = 'flight' OR kind = 'hold' AND account NOT LIKE 'hot%')`) == 0
	})
}

// checkCalls wants an entry for each acknowledged key, just one, with the
// figures of the reply, and none for a key that was refused or voided.
func (r *rig) checkCalls(c *crowd, b books, s *score) {
	stored := map[string][]entry{} // a run never uses a key on two accounts
	returned := map[string]bool{}
	for _, a := range b {
		for _, e := range a.entries {
			if e.Type == "return" {
				returned[e.Ref] = true
			}
			if !e.own() && e.Type != "opening" && e.Type != "settings" {
				stored[e.Key] = append(stored[e.Key], e)
			}
		}
	}
	byKey, voided := map[string][]call{}, map[string]bool{}
	for _, made := range c.calls {
		byKey[made.op.Key] = append(byKey[made.op.Key], made)
		if made.op.Type == "void" && made.reply.OK() {
			voided[made.op.Ref] = true
		}
	}
	for key, entries := range stored {
		if byKey[key] == nil {
			r.Errorf("nobody sent %+v", entries)
		}
	}
	for key, calls := range byKey {
		first, entries := calls[0], stored[key]
		acked := slices.DeleteFunc(slices.Clone(calls), func(made call) bool { return !made.reply.OK() })
		if len(entries) > sides(first.op) {
			s.doubled++
			r.Errorf("doubled: %+v", entries)
		}
		// A transfer that another partition rejects leaves the sender, and returns.
		if len(acked) == 0 && len(entries) == 1 && entries[0].Type == "transfer_out" && returned[key] {
			continue
		}
		if voided[key] && len(entries)+len(acked) > 0 {
			r.Errorf("a voided key applied: %+v", entries)
		}
		if len(acked) == 0 {
			if len(entries) > 0 && (!first.journal || !first.doubted) {
				r.Errorf("%+v was answered %v, but is stored: %+v", first.op, first.reply, entries)
			}
			continue
		}
		kept := len(entries) >= sides(first.op)
		for _, made := range acked {
			kept = kept && slices.ContainsFunc(entries, func(e entry) bool { return e.records(made) })
			if strings.TrimSpace(made.reply.Body) != strings.TrimSpace(acked[0].reply.Body) {
				r.Errorf("one key got two answers:\n%v\n%v", acked[0].reply, made.reply)
			}
		}
		s.count(first.journal, kept)
		if !kept && !first.journal {
			r.Errorf("lost: %v\nSQL has %+v", acked[0].reply, entries)
		}
	}
}

func (s *score) count(journal, kept bool) {
	acked, lost := &s.acked, &s.lost
	if journal {
		acked, lost = &s.journalAcked, &s.journalLost
	}
	*acked++
	if !kept {
		*lost++
	}
}

// sides is how many entries carry the operation's key.
func sides(op model.Op) int {
	if inTree(op.Account) && shared(op.Type) {
		return 1 + slices.Index(tree, op.Account)
	}
	if op.Type == "transfer" || op.Account == "hot~budget" && op.Type != "credit" && op.Type != "void" {
		return 2
	}
	return 1
}

// records reports whether the entry has the figures of a call's reply.
func (e entry) records(made call) bool {
	account, _, _ := strings.Cut(e.Account, "#") // a shard
	stored := model.Figures{Amount: e.Amount, Balance: e.Balance - made.reply.Lapsed, Held: e.Held, Version: e.Version}
	return account == made.op.Account && made.reply.Figures == stored
}

// checkConservation wants SQL to hold what the replies say came in and went out.
// A budget's balance is a limit, not money, and checkTree accounts for the tree.
func (r *rig) checkConservation(c *crowd, b books) {
	var want, got int64
	for _, spec := range c.specs {
		if spec.Parent == "" && spec.ID != fast {
			want += spec.Opening
		}
	}
	counted := map[string]bool{}
	for _, made := range c.calls {
		op := made.op
		raisesBudget := op.Type == "credit" && op.Account == "hot~budget"
		if made.reply.OK() && !made.journal && !inTree(op.Account) && !counted[op.Key] && !raisesBudget {
			counted[op.Key] = true
			want += made.reply.Amount * map[string]int64{"credit": 1, "refund": 1, "debit": -1, "capture": -1}[op.Type]
		}
	}
	for id, a := range b {
		if id != "hot~budget" && id != fast && !inTree(id) {
			got += a.balance
		}
	}
	if got != want {
		r.Errorf("the accounts hold %d, but the replies add up to %d", got, want)
	}
}
