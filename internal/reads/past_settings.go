package reads

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// settingsAt takes an account's present settings back to a time, or says that they were not recorded.
// They must have been read first, so that no change falls between the two reads.
func (r *Reader) settingsAt(ctx context.Context, account *ledger.Account, at int64) (*ledger.Account, error) {
	unrecorded, err := r.Engine.DB.ChangedUnrecorded(ctx, account.ID, at)
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	}
	if account.SettingsRecorded = new(!unrecorded); unrecorded {
		return account, nil
	}
	past, err := r.Engine.DB.PastSettings(ctx, account.ID, at)
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	} else if len(past) == 0 {
		return account, nil
	}
	var was ledger.Settings
	text, err := json.Marshal(past)
	if err != nil || json.Unmarshal(text, &was) != nil {
		return nil, engine.Unavailable("the past settings of account %q are unreadable", account.ID)
	}
	account.Settings = account.Replace(slices.Collect(maps.Keys(past)), was)
	return account, nil
}
