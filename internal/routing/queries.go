package routing

import (
	"context"
	"encoding/json"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// postingSource returns an account that posts to the target and is not closed, or nil.
func postingSource(ctx context.Context, db *persist.DB, target string) (*string, error) {
	query := db.From(ctx, "accounts", "id").Where("posting_to = ? AND status <> 'closed'", target).Limit(1)
	return persist.First(persist.Collect(query, persist.ScanText))
}

// openBudget returns a budget under an account that is not closed, or nil. It also looks under
// closed budgets, which earlier releases allowed to have open ones.
func openBudget(ctx context.Context, db *persist.DB, parent string) (*string, error) {
	query := db.Raw(ctx, `
		WITH RECURSIVE budgets AS (
			SELECT id, status FROM accounts WHERE parent = ?
			UNION ALL
			SELECT a.id, a.status FROM budgets b JOIN accounts a ON a.parent = b.id WHERE b.status = 'closed'
		)
		SELECT id FROM budgets WHERE status <> 'closed' LIMIT 1`, parent)
	return persist.First(persist.Collect(query, persist.ScanText))
}

// pastZones returns the time zones that an account had before its changes of zone.
func pastZones(ctx context.Context, db *persist.DB, account string) ([]string, error) {
	query := db.From(ctx, "past_settings", "DISTINCT was").Where("account = ? AND name = 'timezone'", account)
	return persist.Collect(query, func(row persist.Row, zone *string) error {
		var was []byte
		if err := row.Scan(&was); err != nil {
			return err
		}
		var settings ledger.Settings
		err := json.Unmarshal(was, &settings.Timezone)
		*zone = settings.Location().String()
		return err
	})
}
