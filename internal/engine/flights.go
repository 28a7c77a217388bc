package engine

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// flies reports whether money between two accounts must go by a flight.
func (e *Engine) flies(from, to string) bool {
	return to != "" && len(e.lanes) > 1 && e.laneOf(from) != e.laneOf(to)
}

// Run decides the service's own commands under the database ack.
func (e *Engine) Run(ctx context.Context, commands []journal.Command) []journal.Verdict {
	return e.run(ctx, commands, true)
}

// run is submit, but money for another partition arrives before it returns.
func (e *Engine) run(ctx context.Context, commands []journal.Command, durable bool) []journal.Verdict {
	if err := e.describeReceivers(ctx, commands); err != nil {
		verdicts := make([]journal.Verdict, len(commands))
		for i := range verdicts {
			verdicts[i].Problem = e.problemOf(err)
		}
		return verdicts
	}
	verdicts := e.submit(ctx, commands, durable)

	var places []int
	var flown []*journal.Line
	for i, verdict := range verdicts {
		if verdict.Line != nil && verdict.Line.Flown() {
			places, flown = append(places, i), append(flown, verdict.Line)
		}
	}
	for i, problem := range e.land(ctx, flown) {
		command, verdict := commands[places[i]], &verdicts[places[i]]
		switch {
		case problem == nil:
		case command.Type == ledger.Void && problem.Code != ledger.OutcomeUnknown:
			// The transfer that the void found was rejected, so it never applied.
			if !isAtomic(commands) {
				*verdict = e.submit(ctx, []journal.Command{changed(command, func(args *journal.Args) { args.Force = true })}, true)[0]
			}
		default:
			*verdict = journal.Verdict{Problem: problem}
		}
	}
	return verdicts
}

// describeReceivers gives the script the settings of the receivers that it
// cannot see. One counts only once it is committed, since it must be there to
// store its verdict.
func (e *Engine) describeReceivers(ctx context.Context, commands []journal.Command) error {
	var places []int
	var ids []string
	for i := range commands {
		if args := commands[i].Args; args != nil && !args.Remote && e.flies(commands[i].Account, args.To) {
			places, ids = append(places, i), append(ids, args.To)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	receivers, err := e.states(ctx, ids)
	if err != nil {
		return err
	}
	for i, place := range places {
		args := commands[place].Args
		args.Remote = true
		if receivers[i].committed {
			args.Settings = receivers[i].Settings
		}
	}
	return nil
}

// land offers money in flight to its receivers, and tells the senders the
// verdicts. The entries must be committed. It is safe to repeat. For each it
// returns nil, the receiver's refusal, or outcome_unknown.
func (e *Engine) land(ctx context.Context, flown []*journal.Line) []*ledger.Problem {
	if len(flown) == 0 {
		return nil
	}
	offers := make([]journal.Command, len(flown))
	for i, line := range flown {
		offers[i] = offer(line)
	}
	problems := make([]*ledger.Problem, len(flown))
	var settlements []journal.Command
	for i, verdict := range e.submit(ctx, offers, true) {
		if verdict.Problem != nil {
			problems[i] = inDoubt("the receiver's partition has not answered")
			continue
		}
		problems[i] = rejection(verdict.Line)
		settlements = append(settlements, settlement(flown[i], problems[i] != nil))
	}
	// The verdicts stand whether or not this works. The job repeats it.
	e.submit(ctx, settlements, true)
	return problems
}

// LandClaims finishes the flights that committed claims stand for.
func (e *Engine) LandClaims(ctx context.Context, flights []journal.Claim) error {
	keys := map[*lane][]journal.KeyID{}
	for _, flight := range flights {
		l := e.laneOf(flight.Account)
		keys[l] = append(keys[l], journal.KeyID{Account: flight.Account, Key: flight.Name})
	}
	var flown []*journal.Line
	for l, keys := range keys {
		found, err := e.db.LookUp(ctx, l.partition, journal.Wanted{Keys: keys})
		if err != nil {
			return err
		}
		for _, line := range found.Keys {
			if line.Flown() {
				flown = append(flown, line)
			}
		}
	}
	e.land(ctx, flown)
	return nil
}

func offer(line *journal.Line) journal.Command {
	d := line.More()
	args := &journal.Args{
		EntryType: ledger.TransferIn, ShownKey: line.Key, Counterparty: line.Account, Code: d.Code, Metadata: d.Metadata,
		Ref: d.Ref, FromVersion: d.FromVersion, ToVersion: d.ToVersion,
	}
	if line.Type == ledger.Posted {
		args.EntryType = ledger.Posted
	}
	return journal.Command{Type: journal.Accept, Account: d.Counterparty, Key: journal.AcceptKey(line.Account, line.Key),
		Fingerprint: OwnFingerprint, Amount: -line.Delta, Args: args}
}

func settlement(line *journal.Line, rejected bool) journal.Command {
	args := &journal.Args{EntryType: ledger.Delivery, Ref: line.Key, Counterparty: line.More().Counterparty}
	if rejected {
		args.EntryType, args.Code, args.Spent = ledger.Return, line.More().Code, line.Type == ledger.TransferOut
	}
	return journal.Command{Type: journal.Settle, Account: line.Account, Key: journal.SettleKey(line.Key), Fingerprint: OwnFingerprint, Args: args}
}

// rejection gives the refusal that a receiver's entry stands for, or nil.
func rejection(verdict *journal.Line) *ledger.Problem {
	if verdict.Type != ledger.Rejection {
		return nil
	}
	code := ledger.Code(verdict.More().Ref)
	return ledger.Refuse(code, "account %q rejected the transfer (%s), and the money goes back to its sender", verdict.Account, code).On(verdict.Account)
}
