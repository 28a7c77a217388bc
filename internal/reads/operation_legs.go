package reads

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// describeLegs adds what each receiver of a payment has given back, and what it still can. Those figures
// come from the claim that refunds are decided on, and replace the sums of the entries.
func (r *Reader) describeLegs(ctx context.Context, state *ledger.OperationState, claim *journal.Claim) error {
	op := &state.Operation
	paid := op.Legs
	if len(paid) == 0 && op.To != "" {
		paid = []ledger.Leg{{To: op.To, Amount: op.Amount}}
	}
	if len(paid) == 0 {
		return nil
	}
	taken, err := takenBack(claim)
	if err != nil {
		return err
	}
	registers, err := r.registersAmong(ctx, op.Account, paid)
	if err != nil {
		return err
	}

	state.Refunded, state.Refundable = new(int64), new(int64)
	for _, leg := range paid {
		shown := ledger.LegState{To: leg.To, Amount: leg.Amount, Refunded: taken[leg.To]}
		// A leg into or out of a register is reversed by its code.
		if !slices.Contains(registers, op.Account) && !slices.Contains(registers, leg.To) {
			shown.Refundable = leg.Amount - shown.Refunded
		}
		*state.Refunded += shown.Refunded
		*state.Refundable += shown.Refundable
		state.Legs = append(state.Legs, shown)
	}
	for _, leg := range op.Rejected {
		state.Legs = append(state.Legs, ledger.LegState{To: leg.To, Amount: leg.Amount, Rejected: leg.Code})
	}
	return nil
}

// takenBack reads from a refund's claim what each receiver has given back; see lua/reversals.lua.
func takenBack(claim *journal.Claim) (map[string]int64, error) {
	var more struct {
		Taken map[string]int64 `json:"taken"`
	}
	if claim == nil || claim.More == "" {
		return more.Taken, nil
	}
	err := json.Unmarshal([]byte(claim.More), &more)
	byAccount := map[string]int64{}
	for receiver, amount := range more.Taken {
		account, _, _ := ledger.SplitShardID(receiver)
		byAccount[account] += amount
	}
	return byAccount, err
}

// registersAmong returns those of a payer and its receivers that are suspense registers.
func (r *Reader) registersAmong(ctx context.Context, payer string, legs []ledger.Leg) (registers []string, err error) {
	ids := []string{payer}
	for _, leg := range legs {
		ids = append(ids, leg.To)
	}
	states, err := r.db.Accounts(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i := range states {
		account, err := decode(&states[i])
		if err != nil {
			return nil, err
		}
		if account.terms.Kind == ledger.Suspense {
			registers = append(registers, account.ID)
		}
	}
	return registers, nil
}
