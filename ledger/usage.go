package ledger

import (
	"slices"
	"strings"
	"time"
)

const (
	// MaxUsageRange bounds the time that one usage report covers.
	MaxUsageRange = 400 * 24 * time.Hour
	// MaxUsageRows bounds the rows in one page of it, and is the size of a page when none is asked for.
	MaxUsageRows = 50_000
	// MaxGroupings bounds its groupings.
	MaxGroupings = 2
)

// UsageQuery asks for a usage report. It has an Account or a Prefix.
type UsageQuery struct {
	// Account counts what it and the budgets under it did.
	Account string
	// Prefix adds up the reports on the accounts whose ids start with it, and that are under no other of them.
	Prefix string
	// From is included, and To is not. They default to the start of the month and to the present.
	From, To time.Time
	// Period is the length of a row. With none, a row covers the whole range.
	Period Period
	// Timezone is that of the periods. It defaults to the Account's, or UTC.
	Timezone string
	// GroupBy has up to two of account, type, grant, metadata.NAME and grant.metadata.NAME, with a comma between.
	GroupBy string
	Paging
}

// Groupings returns the parts of GroupBy.
func (q *UsageQuery) Groupings() []string {
	if q.GroupBy == "" {
		return nil
	}
	return strings.Split(q.GroupBy, ",")
}

// Check refuses a malformed query.
func (q *UsageQuery) Check() *Problem {
	switch {
	case q.Account != "" && q.Prefix != "":
		return Invalid("give account or prefix, not both")
	case q.Period != "" && q.Period != Minute && !slices.Contains(CapPeriods[:], q.Period):
		return Invalid("period %.40q is not minute, hour, day, week or month", q.Period)
	case !q.To.IsZero() && q.From.After(q.To):
		return Invalid("from must not be after to")
	}
	if problem := checkGroupings(q.Groupings()); problem != nil || q.Account == "" {
		return problem
	}
	return CheckID("account", q.Account)
}

func checkGroupings(groupings []string) *Problem {
	if len(groupings) > MaxGroupings {
		return Invalid("group_by has %d groupings; the limit is %d", len(groupings), MaxGroupings)
	}
	for i, grouping := range groupings {
		name, byMetadata := strings.CutPrefix(strings.TrimPrefix(grouping, "grant."), "metadata.")
		isKnown := byMetadata && name != "" || slices.Contains([]string{"account", "type", "grant"}, grouping)
		if !isKnown {
			return Invalid("group_by %.60q is not account, type, grant, metadata.NAME or grant.metadata.NAME", grouping)
		}
		if slices.Contains(groupings[:i], grouping) {
			return Invalid("group_by has %.60q twice", grouping)
		}
	}
	return nil
}

// Usage totals the operations of one period, group and currency.
type Usage struct {
	Start time.Time `json:"start"`
	// Group is that of the first grouping. It is empty for money that has none: plain money, or
	// operations without the metadata.
	Group string `json:"group"`
	// Groups has the group of each grouping, if there are two.
	Groups   []string `json:"groups,omitempty"`
	Currency string   `json:"currency"`
	Scale    int      `json:"scale"`
	// Count is the number of operations that moved the money.
	Count int64 `json:"count" min:"0"`
	// Spent is what debits, holds and transfers took, and Refunded what came back of that.
	Spent    int64 `json:"spent"`
	Refunded int64 `json:"refunded"`
	// Credited is what credits, allowances and transfers gave, less what was revoked.
	Credited int64 `json:"credited"`
	// Lapsed is grant money that expired.
	Lapsed int64 `json:"lapsed"`
	// Repaid is grant money that paid off debt. The spending that made the debt is in Spent, as plain money.
	Repaid int64 `json:"repaid"`
	// Carried is what rolled over into the group's grants, less what rolled over out of them.
	Carried int64 `json:"carried"`
	// Overflow says that a sum passed the range of a 64-bit integer, and stopped at its end.
	Overflow bool `json:"overflow,omitempty"`
}
