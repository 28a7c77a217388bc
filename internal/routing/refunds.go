package routing

import (
	"context"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A refund names only its original, and the script finds the receivers there. That is enough while the
// payment stayed in one partition. Otherwise Go must read the original first, to settle its legs and to
// describe its receivers. If the script meets a leg that has not been settled, it says so, and gets a second try.

// rightsToReverse is what limits a caller's refunds of legs, or nil if nothing does.
func rightsToReverse(caller *access.Principal) *journal.Reversing {
	rights := journal.Reversing{MayNotTransfer: !caller.Sends(ledger.Transfer.Declaration())}
	if caller.Scope.Whole() && !rights.MayNotTransfer {
		return nil
	}
	for _, span := range caller.Scope {
		rights.Scope = append(rights.Scope, journal.ScopeSpan(span))
	}
	return &rights
}

// describeAndSubmit is submit for commands whose receivers may be in other partitions.
// Each entry that it returns with a leg in transit is committed.
func (r *Router) describeAndSubmit(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	if r.Engine.Partitions > 1 {
		r.prepareRefunds(ctx, commands)
	}
	verdicts := r.submitDescribed(ctx, commands, ack)

	var places []int
	var again []journal.Command
	needsSecondTry := func(verdict journal.Verdict) bool {
		mayBeUncommitted := ack != ledger.AckDatabase && verdict.Entry != nil && verdict.Entry.WentInTransit()
		return mayBeUncommitted || hasCode(verdict.Problem, journal.Unsettled)
	}
	isWholeBatch := len(commands) > 0 && commands[0].Unit > 0 && slices.ContainsFunc(verdicts, needsSecondTry)
	for i := range verdicts {
		if isWholeBatch || needsSecondTry(verdicts[i]) {
			places = append(places, i)
			again = append(again, commands[i])
		}
	}
	for i, verdict := range r.tryAgain(ctx, again) {
		first := &verdicts[places[i]]
		if first.Entry != nil {
			// To find our own entry is no replay, and a failure now leaves it in doubt.
			verdict.Replayed = verdict.Replayed && first.Replayed
			if hasCode(verdict.Problem, ledger.Unavailable) {
				verdict.Problem = engine.InDoubt("the database did not commit in time")
			}
		}
		*first = verdict
	}
	return verdicts
}

// tryAgain submits commands under the database ack, once all that they may refer to is committed.
func (r *Router) tryAgain(ctx context.Context, commands []journal.Command) []journal.Verdict {
	if len(commands) == 0 {
		return nil
	}
	for partition := range byPartition(r.Engine, commands, func(c *journal.Command) string { return c.Account }) {
		// After a failure the script refuses again.
		_ = partition.Sync(ctx)
	}
	r.prepareRefunds(ctx, commands)
	verdicts := r.submitDescribed(ctx, commands, ledger.AckDatabase)
	for i := range verdicts {
		if hasCode(verdicts[i].Problem, journal.Unsettled) {
			verdicts[i].Problem = engine.Unavailable("a leg of %q is still in transit", commands[i].Ref)
		}
	}
	return verdicts
}

func (r *Router) submitDescribed(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	if len(commands) > 0 && commands[0].Unit > 0 {
		if i := slices.IndexFunc(commands, func(c journal.Command) bool { return c.Remote != nil }); i >= 0 {
			verdicts := make([]journal.Verdict, len(commands))
			verdicts[i].Problem = leavesPartition(commands[0].Account)
			return verdicts
		}
	}
	if err := r.describeReceivers(ctx, commands); err != nil {
		return refuseAll(r.Engine.ProblemOf(err), len(commands))
	}
	return r.submit(ctx, commands, ack)
}

// originals reads the entries that some keys stand for, and keeps those that have legs.
func (r *Router) originals(ctx context.Context, keys []journal.KeyID) (map[journal.KeyID]*journal.Entry, error) {
	all := map[journal.KeyID]*journal.Entry{}
	for partition, own := range byPartition(r.Engine, keys, func(key *journal.KeyID) string { return key.Account }) {
		for some := range slices.Chunk(own.items, ledger.MaxPage) {
			entries, err := partition.Keys(ctx, some)
			if err != nil {
				return nil, err
			}
			maps.Copy(all, entries)
		}
	}
	maps.DeleteFunc(all, func(_ journal.KeyID, entry *journal.Entry) bool { return entry.Receipt().Legs == nil })
	return all, nil
}

// prepareRefunds settles the legs that the refunds among some commands would reverse, and lists their
// receivers in other partitions. What it cannot find out, the script refuses to guess.
func (r *Router) prepareRefunds(ctx context.Context, commands []journal.Command) {
	var refunds []*journal.Command
	var refs []journal.KeyID
	for i := range commands {
		if commands[i].Type == ledger.Refund {
			refunds = append(refunds, &commands[i])
			refs = append(refs, commands[i].RefID())
		}
	}
	if len(refunds) == 0 {
		return
	}
	originals, err := r.originals(ctx, refs)
	cameBack := r.settleOriginals(ctx, originals)
	for _, refund := range refunds {
		original := originals[refund.RefID()]
		if original == nil && err == nil && refund.Reversing == nil {
			continue
		}
		var known journal.Reversing
		if refund.Reversing != nil {
			known = *refund.Reversing
		}
		known.Unread = err != nil
		known.CameBack, known.Settled = cameBack[refund.RefID()]
		refund.Reversing = &known
		refund.Remote = nil
		for _, receiver := range receiversOf(refund.Operation, original) {
			r.listIfRemote(refund, receiver)
		}
	}
}

// settleOriginals delivers the legs in transit of some entries. For each that then has all its
// verdicts, it returns the receivers that rejected their legs.
func (r *Router) settleOriginals(
	ctx context.Context, originals map[journal.KeyID]*journal.Entry,
) map[journal.KeyID]map[string]bool {
	var endings []*journal.Ending
	var unsettled []journal.KeyID
	for _, ending := range r.storedEndings(ctx, originals) {
		if slices.ContainsFunc(ending.InTransit, func(leg *journal.SentLeg) bool { return leg.Settlement == nil }) {
			unsettled = append(unsettled, ending.Sent.ID())
		} else {
			endings = append(endings, ending)
		}
	}
	// After an error these stay unsettled.
	delivered, _ := r.deliverCommitted(ctx, unsettled)
	cameBack := map[journal.KeyID]map[string]bool{}
	for _, ending := range slices.Concat(endings, delivered) {
		if !ending.HasEnded() {
			continue
		}
		rejecters := map[string]bool{}
		for _, leg := range ending.InTransit {
			if leg.IsRejected() {
				rejecters[leg.To] = true
			}
		}
		cameBack[ending.Sent.ID()] = rejecters
	}
	return cameBack
}

// storedEndings reads from SQL the steps of the legs that some entries sent to other partitions.
func (r *Router) storedEndings(ctx context.Context, sent map[journal.KeyID]*journal.Entry) (endings []*journal.Ending) {
	var legs []*journal.SentLeg
	var wanted journal.Wanted
	for _, entry := range sent {
		if entry.WentInTransit() {
			ending := journal.NewEnding(entry)
			endings = append(endings, ending)
			legs = append(legs, ending.InTransit...)
		}
	}
	if len(legs) == 0 {
		return nil
	}
	for _, leg := range legs {
		wanted.Keys = append(wanted.Keys, leg.Transit().Verdict(), leg.Transit().Settlement())
	}
	// After an error no step is known.
	found, _ := r.Engine.DB.Read(ctx, 0, wanted)
	for _, leg := range legs {
		leg.Verdict = found.Keys[leg.Transit().Verdict()]
		leg.Settlement = found.Keys[leg.Transit().Settlement()]
	}
	return endings
}

// receiversOf lists the accounts and shards from which a refund may take money. The original may be nil.
func receiversOf(refund *ledger.Operation, original *journal.Entry) (ids []string) {
	if original == nil {
		return nil
	}
	for _, leg := range original.LegList() {
		isNamed := func(named ledger.Leg) bool { return named.To == leg.Shown().To }
		if len(refund.Legs) == 0 || slices.ContainsFunc(refund.Legs, isNamed) {
			ids = append(ids, leg.To)
		}
	}
	return ids
}
