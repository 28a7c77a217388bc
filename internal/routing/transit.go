package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A leg goes to another partition in three steps, each of which is committed before the next.
// The payer's entry puts it in transit. The receiver accepts or rejects it. The payer then
// settles, which takes rejected money back. The last two steps have keys that follow from the
// first, so anyone may repeat them.
//
// The leg of a refund takes the same steps, but its money goes the other way: the receiver
// loses it in the second step, and the payer gets it in the third.

// crosses reports whether two accounts are in different partitions. No account is given as "".
func (r *Router) crosses(from, to string) bool {
	return to != "" && r.Engine.Partitions > 1 && r.Engine.Of(from) != r.Engine.Of(to)
}

// anyLegCrosses reports whether an operation names a receiver outside the partition of an account.
func (r *Router) anyLegCrosses(from string, op *ledger.Operation) bool {
	for leg := range op.EachLeg {
		if r.crosses(from, r.receiverFor(op.Account, leg.To)) {
			return true
		}
	}
	return false
}

// Run decides the service's own commands under the database ack.
func (r *Router) Run(ctx context.Context, commands []journal.Command) []journal.Verdict {
	verdicts := r.run(ctx, commands, ledger.AckDatabase)
	r.retryShort(ctx, commands, verdicts, ledger.AckDatabase)
	return verdicts
}

// run is submit, but it also delivers the legs that the commands put in transit.
func (r *Router) run(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	verdicts := r.describeAndSubmit(ctx, commands, ack)

	var places []int
	var sent []*journal.Entry
	for i := range verdicts {
		if entry := verdicts[i].Entry; entry != nil && entry.WentInTransit() {
			places = append(places, i)
			sent = append(sent, entry)
		}
	}
	for i, ending := range r.deliver(ctx, sent) {
		place, problem := places[i], ProblemOf(ending)
		switch {
		case problem == nil:
			verdicts[place].Ending = ending
		case commands[place].Type != ledger.Void || problem.Code == ledger.OutcomeUnknown:
			verdicts[place] = journal.Verdict{Problem: problem}
		case commands[0].Unit == 0:
			// The void found an operation that every receiver rejected. That never applied, so the void
			// can succeed. In an atomic batch it stays refused, since it cannot apply alone.
			void := commands[place]
			void.Extra = &journal.Extra{Rejected: true}
			verdicts[place] = r.submitOne(ctx, void, ledger.AckDatabase)
		}
	}
	return verdicts
}

// describeReceivers gives the script the receivers in other partitions, which it cannot read. A receiver
// counts only once it is committed, since it must be there to answer. Those of a refund are listed already.
func (r *Router) describeReceivers(ctx context.Context, commands []journal.Command) error {
	var ids []string
	for i := range commands {
		command := &commands[i]
		if command.Remote == nil && command.Type != ledger.Refund {
			for leg := range command.EachLeg {
				r.listIfRemote(command, leg.To)
			}
		}
		for _, receiver := range command.Remote {
			if receiver.State == nil {
				ids = append(ids, receiver.ID)
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	states, err := r.committed(ctx, ids)
	for i := range commands {
		for j := range commands[i].Remote {
			if receiver := &commands[i].Remote[j]; receiver.State == nil {
				receiver.State = states[receiver.ID]
			}
		}
	}
	if err != nil {
		return err
	}
	return r.findUsedCodes(ctx, commands)
}

// findUsedCodes marks the receivers in other partitions that are sure to reject a command's code.
func (r *Router) findUsedCodes(ctx context.Context, commands []journal.Command) error {
	var items []journal.ClaimID
	var receivers []*journal.Receiver
	for _, command := range commands {
		for i := 0; command.Code != "" && i < len(command.Remote); i++ {
			receiver := &command.Remote[i]
			items = append(items, journal.ClaimID{Account: receiver.ID, Kind: journal.ClaimItem, Name: command.Code})
			receivers = append(receivers, receiver)
		}
	}
	if len(items) == 0 {
		return nil
	}
	found, err := r.Engine.DB.Read(ctx, 0, journal.Wanted{Claims: items})
	for i, receiver := range receivers {
		receiver.HasCode = found.Claims[items[i]] != nil
	}
	return err
}

func (r *Router) listIfRemote(command *journal.Command, receiver string) {
	if r.crosses(command.Account, receiver) {
		command.Remote = append(command.Remote, journal.Receiver{ID: receiver})
	}
}

// deliver offers the legs in transit of some entries to their receivers, and tells the payers the
// answers. The entries must be committed.
func (r *Router) deliver(ctx context.Context, sent []*journal.Entry) []*journal.Ending {
	if len(sent) == 0 {
		return nil
	}
	endings := make([]*journal.Ending, len(sent))
	var legs []*journal.SentLeg
	var offers []journal.Command
	for i, entry := range sent {
		endings[i] = journal.NewEnding(entry)
		for _, leg := range endings[i].InTransit {
			legs = append(legs, leg)
			offers = append(offers, offer(leg))
		}
	}
	for i, verdict := range r.submit(ctx, offers, ledger.AckDatabase) {
		if verdict.Problem == nil {
			legs[i].Verdict = verdict.Entry
		}
	}

	legs = slices.DeleteFunc(legs, func(leg *journal.SentLeg) bool { return leg.Verdict == nil })
	settlements := make([]journal.Command, len(legs))
	for i, leg := range legs {
		settlements[i] = settlement(leg)
	}
	// The receivers' answers stand whether or not this works, and a job repeats it.
	for i, verdict := range r.submit(ctx, settlements, ledger.AckDatabase) {
		if verdict.Problem == nil {
			legs[i].Settlement = verdict.Entry
		}
	}
	return endings
}

// ProblemOf is nil if an operation with legs in transit has ended and has moved money. Otherwise it is outcome_unknown,
// or the first refusal of an operation that all its receivers rejected.
func ProblemOf(ending *journal.Ending) *ledger.Problem {
	switch {
	case ending.AllRejected():
		return rejection(ending.InTransit[0])
	case !ending.HasEnded():
		return engine.InDoubt("the partition of a receiver or of the payer has not answered")
	default:
		return nil
	}
}

// rejection gives the refusal that a receiver's verdict stands for.
func rejection(leg *journal.SentLeg) *ledger.Problem {
	code, receiver := ledger.Code(leg.Verdict.Ref), leg.To
	format := "account %q rejected the transfer (%s), and the money goes back to its sender"
	if leg.Transit().Reverses() {
		format = "account %q rejected the refund (%s), and keeps the money; try again under a new key"
	}
	return public(ledger.Refuse(code, format, receiver, code).On(receiver))
}

// FinishTransfers delivers the money of committed claims that are still in transit.
func (r *Router) FinishTransfers(ctx context.Context, inTransit []journal.Claim) error {
	keys := make([]journal.KeyID, len(inTransit))
	for i := range inTransit {
		keys[i] = inTransit[i].Transit().Key()
	}
	_, err := r.deliverCommitted(ctx, keys)
	return err
}

// deliverCommitted is deliver for the entries that SQL has under some keys.
func (r *Router) deliverCommitted(ctx context.Context, keys []journal.KeyID) ([]*journal.Ending, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	found, err := r.Engine.DB.Read(ctx, 0, journal.Wanted{Keys: keys})
	var sent []*journal.Entry
	for _, key := range keys {
		if entry := found.Keys[key]; entry != nil && entry.WentInTransit() {
			sent = append(sent, entry)
			delete(found.Keys, key)
		}
	}
	return r.deliver(ctx, sent), err
}

// offer makes the command that asks a receiver to accept a leg.
func offer(leg *journal.SentLeg) journal.Command {
	sent := leg.Sent
	op := ledger.Operation{
		Type:    journal.Accept,
		Account: leg.To,
		Key:     leg.Transit().Verdict().Key,
		Amount:  sent.ReceiverDelta(leg.Leg),
		Code:    sent.Code,
		Ref:     sent.RefForReceiver(),
	}
	args := &journal.Extra{
		EntryType:    ledger.TransferIn,
		ShownKey:     sent.Key,
		Counterparty: sent.Account,
		FromVersion:  sent.FromVersion,
		ToVersion:    sent.ToVersion,
		OccurredAt:   sent.OccurredAt,
	}
	switch sent.Type {
	case ledger.Posted:
		args.EntryType = ledger.Posted
	case ledger.Refund:
		args.EntryType = ledger.Reversal
		op.Force = sent.Forced != 0
	}
	return journal.OwnCommand(op, args).Like(sent)
}

// settlement makes the command that tells the payer a receiver's answer. lua/rules_transfers.lua has the cases.
func settlement(leg *journal.SentLeg) journal.Command {
	sent, transit := leg.Sent, leg.Transit()
	op := ledger.Operation{Type: journal.Settle, Account: sent.Account, Key: transit.Settlement().Key, Ref: sent.Key}
	args := &journal.Extra{EntryType: ledger.Delivery, Counterparty: leg.To, Transit: transit.Name}
	args.VerdictAt = leg.Verdict.At
	switch {
	case transit.Reverses():
		// This entry is the refund's money, and so shows its key, its ref, its date and its metadata.
		op.Ref = sent.Ref
		args.ShownKey = sent.Key
		args.OccurredAt = sent.OccurredAt
		args.Reverses = true
		args.EntryType = ledger.Refund
		if leg.IsRejected() {
			args.EntryType = ledger.Return
		}
		return journal.OwnCommand(op, args).Like(sent)
	case !leg.IsRejected():
	case journal.IsCopied(sent.Type):
		op.Code = sent.Code
		args.OccurredAt = sent.OccurredAt
		args.EntryType = ledger.Refund
	default:
		op.Code = sent.Code
		args.EntryType = ledger.Return
		args.WasSpending = sent.Type == ledger.TransferOut
	}
	return journal.OwnCommand(op, args)
}
