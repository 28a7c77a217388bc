package journal

import (
	"fmt"

	"github.com/hotledger/hotledger/ledger"
)

// Probe is the debit that a preview tries. The zero value is the least one, with no metadata.
type Probe struct {
	// Amount is what an account must be able to spend if it is not to count as blocked.
	Amount int64 `json:"amount,omitzero"`
	// Metadata decides which restricted grants would pay.
	Metadata ledger.Metadata `json:"metadata"`
	// Brief asks only for each account's Standing, which costs far less than the whole preview.
	Brief bool `json:"brief,omitzero"`
}

// Standing is the rules' verdict on an account, with what tells when they must be asked again.
type Standing struct {
	ledger.Eligibility
	// At is the time of the verdict, or 0 while Redis is away.
	At int64
	// Lasts is the first time, other than BlockedBy.RetryAt, at which the clock alone may change BlockedBy, or 0.
	Lasts int64
	// IsLow says that the account is below its low_available, and IsPaced that it has a paced cap or schedule.
	IsLow, IsPaced bool
	// ScheduleVersion changes whenever the account's open minutes do, and may change with its other settings.
	ScheduleVersion int64
	Parent          string
}

// Unpack reads the values that lua/preview.lua has packed.
func (s *Standing) Unpack(packed string) error {
	values := newUnpacker(packed)
	spendable := values.number()
	blocked := ledger.Blocked{
		Code:    ledger.Code(values.text()),
		Account: values.text(),
		RetryAt: Time(values.number()),
	}
	s.Lasts = values.number()
	s.IsLow = values.boolean()
	s.IsPaced = values.boolean()
	s.ScheduleVersion = values.number()
	s.Parent = values.text()
	if spendable >= 0 {
		s.Spendable = &spendable
		s.BlockedBy = &blocked
	}
	if err := values.finish(); err != nil {
		return fmt.Errorf("the verdict on account %q is unreadable: %w", s.Account, err)
	}
	return nil
}

// Progress is how far a cap or a paced schedule has come, as of the end of the current minute.
type Progress struct{ Allowed, Spent, Left int64 }

// Preview is an account as it stands now, with what the rules would let it spend.
// A brief one has only its Standing, unless the account is split or the rules cannot read it.
type Preview struct {
	Standing
	// State is as it is stored.
	State State
	// Balance and Counters allow for the lapses and allowances that are not yet written.
	Balance  int64
	Counters string
	// Open says whether the account's own schedule is open. It is nil if the rules could not be asked.
	Open *bool
	// Limits has each of the account's caps in their order, and then its schedule if that is paced.
	Limits []Progress
}

// Unjudged is the preview of an account that the rules have not been asked about.
func Unjudged(state State) *Preview {
	preview := &Preview{State: state, Balance: state.Balance, Counters: state.Counters}
	preview.Account = state.ID
	return preview
}
