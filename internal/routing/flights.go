package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// flies reports whether money between two accounts must go by a flight.
func (r *Router) flies(from, to string) bool { return to != "" && r.Engine.Of(from) != r.Engine.Of(to) }

// Run decides the service's own commands under the database ack.
func (r *Router) Run(ctx context.Context, commands []journal.Command) []journal.Verdict {
	return r.run(ctx, commands, true)
}

// voidArgs says that the key to void belongs to a transfer that its receiver rejected.
type voidArgs struct {
	Rejected bool `json:"rejected"`
}

// run is submit, but money for another partition arrives before it returns.
func (r *Router) run(ctx context.Context, commands []journal.Command, durable bool) []journal.Verdict {
	if err := r.describeReceivers(ctx, commands); err != nil {
		verdicts := make([]journal.Verdict, len(commands))
		for i := range verdicts {
			verdicts[i].Problem = r.Engine.ProblemOf(err)
		}
		return verdicts
	}
	verdicts := r.submit(ctx, commands, durable)

	var places []int
	var flown []*journal.Entry
	for i := range verdicts {
		if e := verdicts[i].Entry; e != nil && e.Flown() {
			places, flown = append(places, i), append(flown, e)
		}
	}
	for i, problem := range r.land(ctx, flown) {
		command, verdict := commands[places[i]], &verdicts[places[i]]
		switch {
		case problem == nil:
		case command.Type == ledger.Void && problem.Code != ledger.OutcomeUnknown:
			// The transfer that the void found was rejected, so it never applied.
			if command.Args = (voidArgs{Rejected: true}); commands[0].Unit == 0 {
				*verdict = r.submit(ctx, []journal.Command{command}, true)[0]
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
func (r *Router) describeReceivers(ctx context.Context, commands []journal.Command) error {
	var remote []*journal.Command
	var ids []string
	for i := range commands {
		if c := &commands[i]; !c.Remote && r.flies(c.Account, c.To) {
			remote, ids = append(remote, c), append(ids, c.To)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	receivers, err := r.committed(ctx, ids)
	for _, c := range remote {
		if c.Remote = true; receivers[c.To] != nil {
			c.Receiver = receivers[c.To].Settings
		}
	}
	return err
}

// land offers money in flight to its receivers, and tells the senders the
// verdicts. The entries must be committed. It is safe to repeat. For each it
// returns nil, the receiver's refusal, or outcome_unknown.
func (r *Router) land(ctx context.Context, flown []*journal.Entry) []*ledger.Problem {
	if len(flown) == 0 {
		return nil
	}
	offers := make([]journal.Command, len(flown))
	for i, sent := range flown {
		offers[i] = offer(sent)
	}
	problems := make([]*ledger.Problem, len(flown))
	var settlements []journal.Command
	for i, verdict := range r.submit(ctx, offers, true) {
		if verdict.Problem != nil {
			problems[i] = engine.InDoubt("the receiver's partition has not answered")
			continue
		}
		problems[i] = Rejection(verdict.Entry)
		settlements = append(settlements, settlement(flown[i], problems[i] != nil))
	}
	// The verdicts stand whether or not this works. The job repeats it.
	r.submit(ctx, settlements, true)
	return problems
}

// LandClaims finishes the flights that committed claims stand for.
func (r *Router) LandClaims(ctx context.Context, flights []journal.Claim) error {
	if len(flights) == 0 {
		return nil
	}
	keys := make([]journal.KeyID, len(flights))
	for i, flight := range flights {
		keys[i] = journal.KeyID{Account: flight.Account, Key: flight.Name}
	}
	found, err := r.Engine.DB.Read(ctx, 0, journal.Wanted{Keys: keys})
	var flown []*journal.Entry
	for _, key := range keys {
		if sent := found.Keys[key]; sent != nil && sent.Flown() {
			flown = append(flown, sent)
		}
	}
	r.land(ctx, flown)
	return err
}

// acceptArgs are the columns of the receiver's entry that its operation has no field for.
type acceptArgs struct {
	EntryType    ledger.Type `json:"entry_type"`
	ShownKey     string      `json:"shown_key"`
	Counterparty string      `json:"counterparty"`
	FromVersion  int64       `json:"from_version"`
	ToVersion    int64       `json:"to_version"`
	OccurredAt   int64       `json:"occurred_at"`
}

func offer(sent *journal.Entry) journal.Command {
	args := acceptArgs{ledger.TransferIn, sent.Key, sent.Account, sent.FromVersion, sent.ToVersion, sent.OccurredAt}
	if sent.Type == ledger.Posted {
		args.EntryType = ledger.Posted
	}
	return journal.OwnCommand(ledger.Operation{Type: journal.Accept, Account: sent.Counterparty, Key: journal.AcceptKey(sent.Account, sent.Key),
		Amount: -sent.Delta, Code: sent.Code, Ref: sent.Ref}, args).Like(sent)
}

type settleArgs struct {
	EntryType    ledger.Type `json:"entry_type"`
	Counterparty string      `json:"counterparty"`
	// Spent says that money which comes back was counted against the caps.
	Spent bool `json:"spent"`
}

func settlement(sent *journal.Entry, rejected bool) journal.Command {
	op := ledger.Operation{Type: journal.Settle, Account: sent.Account, Key: journal.SettleKey(sent.Key), Ref: sent.Key}
	args := settleArgs{EntryType: ledger.Delivery, Counterparty: sent.Counterparty}
	if rejected {
		args.EntryType, op.Code, args.Spent = ledger.Return, sent.Code, sent.Type == ledger.TransferOut
	}
	return journal.OwnCommand(op, args)
}

// Rejection gives the refusal that a receiver's entry stands for, or nil.
func Rejection(verdict *journal.Entry) *ledger.Problem {
	if verdict.Type != ledger.Rejection {
		return nil
	}
	code := ledger.Code(verdict.Ref)
	return ledger.Refuse(code, "account %q rejected the transfer (%s), and the money goes back to its sender", verdict.Account, code).On(verdict.Account)
}
