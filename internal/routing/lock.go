package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// resendUndated decides again, with no date, the service's own commands whose date has been locked.
// A posting, or money in transit, must still arrive. It then counts when it is written.
func (r *Router) resendUndated(
	ctx context.Context, commands []journal.Command, verdicts []journal.Verdict, ack ledger.Ack,
) {
	var places []int
	var undated []journal.Command
	for i := range verdicts {
		if !hasCode(verdicts[i].Problem, ledger.PeriodLocked) {
			continue
		}
		command := commands[i]
		if command.Extra == nil || command.Extra.OccurredAt == 0 {
			continue
		}
		command.Extra = new(*command.Extra)
		command.Extra.OccurredAt = 0
		places = append(places, i)
		undated = append(undated, command)
	}
	for i, verdict := range r.sendToPartitions(ctx, undated, ack) {
		verdicts[places[i]] = verdict
	}
}
