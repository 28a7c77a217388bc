package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Money goes to another partition in three steps, each of which is committed before the next.
// The sender's entry puts it in transit. The receiver accepts or rejects it. The sender then
// settles, which takes rejected money back. The last two steps have keys that follow from the
// first, so anyone may repeat them.

// crosses reports whether two accounts are in different partitions. No account is given as "".
func (r *Router) crosses(from, to string) bool {
	return to != "" && r.Engine.Of(from) != r.Engine.Of(to)
}

// Run decides the service's own commands under the database ack.
func (r *Router) Run(ctx context.Context, commands []journal.Command) []journal.Verdict {
	return r.run(ctx, commands, ledger.AckDatabase)
}

// run is submit, but it also delivers the money that the commands put in transit.
func (r *Router) run(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	if err := r.describeReceivers(ctx, commands); err != nil {
		return refuseAll(r.Engine.ProblemOf(err), len(commands))
	}
	verdicts := r.submit(ctx, commands, ack)

	var places []int
	var sent []*journal.Entry
	for i := range verdicts {
		if entry := verdicts[i].Entry; entry != nil && entry.WentInTransit() {
			places = append(places, i)
			sent = append(sent, entry)
		}
	}
	for i, problem := range r.deliver(ctx, sent) {
		place := places[i]
		switch {
		case problem == nil:
		case commands[place].Type != ledger.Void || problem.Code == ledger.OutcomeUnknown:
			verdicts[place] = journal.Verdict{Problem: problem}
		case commands[0].Unit == 0:
			// The void found a transfer that its receiver rejected. That never applied, so the void
			// can succeed. In an atomic batch it stays refused, since it cannot apply alone.
			void := commands[place]
			void.Extra = &journal.Extra{Rejected: true}
			verdicts[place] = r.submitOne(ctx, void, ledger.AckDatabase)
		}
	}
	return verdicts
}

// describeReceivers gives the script the settings of the receivers in other partitions, which it
// cannot read. A receiver counts only once it is committed, since it must be there to answer.
func (r *Router) describeReceivers(ctx context.Context, commands []journal.Command) error {
	var remote []*journal.Command
	var ids []string
	for i := range commands {
		command := &commands[i]
		if !command.Remote && r.crosses(command.Account, command.To) {
			remote = append(remote, command)
			ids = append(ids, command.To)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	receivers, err := r.committed(ctx, ids)
	for _, command := range remote {
		command.Remote = true
		if receiver := receivers[command.To]; receiver != nil {
			command.Receiver = receiver.Settings
		}
	}
	return err
}

// deliver offers money in transit to its receivers, and tells the senders the answers. The
// senders' entries must be committed. For each it returns nil, the receiver's refusal, or
// outcome_unknown.
func (r *Router) deliver(ctx context.Context, sent []*journal.Entry) []*ledger.Problem {
	if len(sent) == 0 {
		return nil
	}
	offers := make([]journal.Command, len(sent))
	for i, entry := range sent {
		offers[i] = offer(entry)
	}
	problems := make([]*ledger.Problem, len(sent))
	var settlements []journal.Command
	for i, verdict := range r.submit(ctx, offers, ledger.AckDatabase) {
		if verdict.Problem != nil {
			problems[i] = engine.InDoubt("the receiver's partition has not answered")
			continue
		}
		problems[i] = Rejection(verdict.Entry)
		settlements = append(settlements, settlement(sent[i], problems[i] != nil))
	}
	// The receivers' answers stand whether or not this works, and a job repeats it.
	r.submit(ctx, settlements, ledger.AckDatabase)
	return problems
}

// FinishTransfers delivers the money of committed claims that are still in transit.
func (r *Router) FinishTransfers(ctx context.Context, inTransit []journal.Claim) error {
	if len(inTransit) == 0 {
		return nil
	}
	keys := make([]journal.KeyID, len(inTransit))
	for i, claim := range inTransit {
		keys[i] = journal.KeyID{Account: claim.Account, Key: claim.Name}
	}
	found, err := r.Engine.DB.Read(ctx, 0, journal.Wanted{Keys: keys})
	var sent []*journal.Entry
	for _, key := range keys {
		if entry := found.Keys[key]; entry != nil && entry.WentInTransit() {
			sent = append(sent, entry)
		}
	}
	r.deliver(ctx, sent)
	return err
}

// offer makes the command that asks the receiver to accept what an entry sent.
func offer(sent *journal.Entry) journal.Command {
	op := ledger.Operation{
		Type:    journal.Accept,
		Account: sent.Counterparty,
		Key:     journal.AcceptKey(sent.Account, sent.Key),
		Amount:  -sent.Delta,
		Code:    sent.Code,
		Ref:     sent.Ref,
	}
	args := &journal.Extra{
		EntryType:    ledger.TransferIn,
		ShownKey:     sent.Key,
		Counterparty: sent.Account,
		FromVersion:  sent.FromVersion,
		ToVersion:    sent.ToVersion,
		OccurredAt:   sent.OccurredAt,
	}
	if sent.Type == ledger.Posted {
		args.EntryType = ledger.Posted
	}
	return journal.OwnCommand(op, args).Like(sent)
}

// settlement makes the command that tells the sender the receiver's answer.
func settlement(sent *journal.Entry, rejected bool) journal.Command {
	op := ledger.Operation{
		Type:    journal.Settle,
		Account: sent.Account,
		Key:     journal.SettleKey(sent.Key),
		Ref:     sent.Key,
	}
	args := &journal.Extra{EntryType: ledger.Delivery, Counterparty: sent.Counterparty}
	if rejected {
		op.Code = sent.Code
		args.EntryType = ledger.Return
		args.WasSpending = sent.Type == ledger.TransferOut
	}
	return journal.OwnCommand(op, args)
}
