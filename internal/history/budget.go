package history

import "github.com/hotledger/hotledger/ledger"

const (
	// bytesPerRow is the memory that the API sets aside for each row that a caller asks for.
	bytesPerRow = 2 << 10
	// leastBudget lets a small page have a few large rows.
	leastBudget = 32 << 10
	// memberBytes is about what a grant's part or a pair of metadata takes, apart from its text.
	memberBytes = 32
)

// Budget counts the bytes of one page. A row can be a thousand times larger than usual, so a
// page ends when its budget is spent, even if it has fewer rows than were asked for.
type Budget struct{ spent, limit int }

// NewBudget returns the budget of a page of up to so many rows.
func NewBudget(rows int) *Budget {
	return &Budget{limit: max(leastBudget, rows*bytesPerRow)}
}

// Share returns a budget for one of several lists that are merged into the page.
func (b *Budget) Share(lists int) *Budget {
	return &Budget{limit: b.limit / lists}
}

// Take counts a row, and reports whether it fits. The first row always does, so that every
// list can be read to its end.
func (b *Budget) Take(bytes int) bool {
	isFirst := b.spent == 0
	b.spent += max(1, bytes)
	return isFirst || b.spent <= b.limit
}

// TakeEntry is Take for the parts of an entry whose size varies.
func (b *Budget) TakeEntry(entry *ledger.Entry) bool {
	bytes := len(entry.Key) + len(entry.Ref)
	for _, part := range entry.Grants {
		bytes += memberBytes + len(part.Grant) + len(part.Account)
	}
	for name, value := range entry.Metadata {
		bytes += memberBytes + len(name) + len(value)
	}
	for _, change := range entry.Changes {
		bytes += memberBytes + len(change.From) + len(change.To)
	}
	return b.Take(bytes)
}
