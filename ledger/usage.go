package ledger

import (
	"slices"
	"strings"
	"time"
)

const (
	// MaxUsageRange bounds the time that one usage report covers.
	MaxUsageRange = 400 * 24 * time.Hour
	// MaxUsageRows bounds its rows, and its periods.
	MaxUsageRows = 50_000
)

// UsageQuery asks for a usage report. It has an Account or a Prefix.
type UsageQuery struct {
	// Account counts what it and the budgets under it did.
	Account string
	// Prefix counts what the accounts whose ids start with it did.
	Prefix string
	// From is included, and To is not. They default to the start of the month and to the present.
	From, To time.Time
	// Period is the length of a row. With none, a row covers the whole range.
	Period Period
	// Timezone is that of the periods. It defaults to the Account's, or UTC.
	Timezone string
	// GroupBy is account, type, grant or metadata.NAME, or empty.
	GroupBy string
}

// Check refuses a malformed query.
func (q *UsageQuery) Check() *Problem {
	name, byMetadata := strings.CutPrefix(q.GroupBy, "metadata.")
	switch {
	case q.Account != "" && q.Prefix != "":
		return Invalid("give account or prefix, not both")
	case q.Period != "" && q.Period != Minute && !slices.Contains(CapPeriods[:], q.Period):
		return Invalid("period %.40q is not minute, hour, day, week or month", q.Period)
	case byMetadata && name == "", !byMetadata && !slices.Contains([]string{"", "account", "type", "grant"}, q.GroupBy):
		return Invalid("group_by %.60q is not account, type, grant or metadata.NAME", q.GroupBy)
	case !q.To.IsZero() && q.From.After(q.To):
		return Invalid("from must not be after to")
	case q.Account != "":
		return CheckID("account", q.Account)
	default:
		return nil
	}
}

// Usage totals the operations of one period, group and currency.
type Usage struct {
	Start time.Time `json:"start"`
	// Group is empty for money that has none: plain money, or operations without the metadata.
	Group    string `json:"group"`
	Currency string `json:"currency"`
	Scale    int    `json:"scale"`
	// Count is the number of operations that moved the money.
	Count int64 `json:"count" min:"0"`
	// Spent is what debits, holds and transfers took, and Refunded what came back of that.
	Spent    int64 `json:"spent"`
	Refunded int64 `json:"refunded"`
	// Credited is what credits, allowances and transfers gave, less what was revoked.
	Credited int64 `json:"credited"`
	// Lapsed is grant money that expired.
	Lapsed int64 `json:"lapsed"`
	// Overflow says that a sum passed the range of a 64-bit integer, and stopped at its end.
	Overflow bool `json:"overflow,omitempty"`
}
