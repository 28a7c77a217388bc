package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Opening is what became of one request to create an account.
type Opening struct {
	journal.Verdict
	// Request is the caller's, with the currency, scale and time zone that the account got.
	Request ledger.NewAccount

	// asked is the request as it came.
	asked *ledger.NewAccount
}

// Open creates accounts that have passed their Check, as if in their order.
func (r *Router) Open(ctx context.Context, accounts []ledger.NewAccount) []Opening {
	openings := make([]Opening, len(accounts))
	for i := range accounts {
		openings[i] = Opening{Request: accounts[i], asked: &accounts[i]}
	}
	openAll := func() error {
		// undecided has the accounts of earlier rounds that may or may not exist.
		undecided := map[string]bool{}
		for _, places := range openingRounds(accounts) {
			round := make([]*Opening, len(places))
			for i, place := range places {
				round[i] = &openings[place]
			}
			r.openTogether(ctx, round, undecided)
		}
		return nil
	}

	posts := func(account ledger.NewAccount) bool { return account.Posting != nil }
	if !slices.ContainsFunc(accounts, posts) {
		_ = openAll()
	} else if err := r.Engine.DB.Exclusive(ctx, postingLock, openAll); err != nil {
		for i := range openings {
			openings[i].Problem = r.Engine.ProblemOf(err)
		}
	}
	return openings
}

// openingRounds sorts the places of accounts into rounds that can each be opened at once.
// A parent or a posting's target must be committed before it can be read, so the account
// that names it goes in a later round.
func openingRounds(accounts []ledger.NewAccount) (rounds [][]int) {
	roundOf := make(map[string]int, len(accounts))
	for i := range accounts {
		account := &accounts[i]
		round := roundOf[account.ID]
		if earlier, ok := roundOf[prerequisite(account)]; ok {
			round = max(round, earlier+1)
		}
		roundOf[account.ID] = round
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], i)
	}
	return rounds
}

// prerequisite returns a new account's parent or posting target, or "". It cannot have both.
func prerequisite(account *ledger.NewAccount) string {
	if account.Posting != nil {
		return account.Posting.To
	}
	return account.Parent
}

// openTogether gives each opening of one round its verdict.
func (r *Router) openTogether(ctx context.Context, round []*Opening, undecided map[string]bool) {
	ready := r.prepareOpenings(ctx, round, undecided)
	actor := access.From(ctx).Name
	commands := make([]journal.Command, len(ready))
	for i, opening := range ready {
		balance, terms := openingTerms(&opening.Request)
		commands[i] = openingCommand(opening.Request.ID, balance, terms)
		commands[i].Actor = actor
	}

	var existing []*Opening
	for i, verdict := range r.submit(ctx, commands, ledger.AckDatabase) {
		ready[i].Verdict = verdict
		if verdict.Replayed || hasCode(verdict.Problem, ledger.KeyReused) {
			existing = append(existing, ready[i])
		} else if verdict.Problem != nil {
			ready[i].Problem = public(verdict.Problem)
		}
	}
	r.answerRepeats(ctx, existing)
	r.openShardsOf(ctx, ready)

	for _, opening := range round {
		if opening.Problem != nil && opening.Problem.Status >= 500 {
			undecided[opening.Request.ID] = true
		}
	}
}

// prepareOpenings makes the checks that no script can make, and gives budgets what they
// inherit. It returns the openings that go on to the script, and refuses the others.
func (r *Router) prepareOpenings(ctx context.Context, round []*Opening, undecided map[string]bool) []*Opening {
	needsReading := func(account *ledger.NewAccount) bool {
		return prerequisite(account) != "" || account.Shards > r.Engine.Partitions
	}
	var ids []string
	for _, opening := range round {
		if needsReading(opening.asked) {
			ids = append(ids, opening.asked.ID, prerequisite(opening.asked))
		}
	}
	known, readErr := r.committed(ctx, slices.DeleteFunc(ids, func(id string) bool { return id == "" }))

	var ready []*Opening
	for _, opening := range round {
		var err error
		switch needed := prerequisite(opening.asked); {
		case !needsReading(opening.asked):
		case readErr != nil:
			err = readErr
		case known[needed] == nil && undecided[needed]:
			err = engine.Unavailable("account %q, which must come first, has not been created yet", needed)
		default:
			err = r.prepareOpening(ctx, &opening.Request, known)
		}
		if err != nil {
			opening.Problem = r.Engine.ProblemOf(err)
			continue
		}
		ready = append(ready, opening)
	}
	return ready
}

// prepareOpening completes and checks one request against the committed accounts that it names.
func (r *Router) prepareOpening(
	ctx context.Context, account *ledger.NewAccount, known map[string]*journal.State,
) error {
	if state := known[prerequisite(account)]; state != nil {
		terms, err := state.Terms()
		switch {
		case err != nil:
			return err
		case account.Parent != "":
			*account = account.Under(&terms.Terms)
			return nil
		case terms.Parent != "":
			return budgetAsTarget(state.ID)
		}
	}
	switch {
	case known[account.ID] != nil:
		// This is a replay or a conflict, even if a check would now fail.
		return nil
	case account.Parent != "":
		return ledger.NoAccount(account.Parent)
	case account.Posting != nil:
		return r.checkPosting(ctx, account.ID, account.Terms(), known)
	default:
		return ledger.Invalid("shards is %d, but the ledger has only %d partitions",
			account.Shards, r.Engine.Partitions)
	}
}

// openingTerms returns the first balance and the terms to store. A split account's money
// is in its shards, so its own balance is 0.
func openingTerms(account *ledger.NewAccount) (balance int64, terms journal.StoredTerms) {
	terms.Terms = account.Terms()
	if terms.Shards > 0 {
		terms.Opening = account.OpeningBalance
		return 0, terms
	}
	return account.OpeningBalance, terms
}

func openingCommand(id string, balance int64, terms journal.StoredTerms) journal.Command {
	op := ledger.Operation{Type: ledger.Opening, Account: id, Key: journal.OpeningKey, Amount: balance}
	command := journal.OwnCommand(op, &journal.Extra{Settings: terms.Encode()})
	command.Fingerprint = journal.Base36(journal.OpeningFingerprint(balance, terms))
	return command
}
