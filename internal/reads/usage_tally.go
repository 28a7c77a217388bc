package reads

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

var errTooManyRows = ledger.Invalid("the report would have more than the limit of %d rows; ask for a shorter range, a longer period or fewer groups", ledger.MaxUsageRows)

// tally is a usage report while it is counted.
type tally struct {
	ledger.UsageQuery
	// name is the metadata to group by.
	name string
	// names, unless it is nil, gathers those of all the metadata that is read, up to one past maxNames.
	names map[string]bool
	// subtotal says that the tally may be given up, which a caller's report may not.
	subtotal, givenUp bool
	// disinherited says that an entry is retired whose metadata another takes.
	disinherited bool
	// money is that of the query's account, and scope the accounts of its prefix.
	money  persist.Money
	scope  access.Scope
	zone   *time.Location
	bounds []int64

	// visible is the caller's whole scope. The grants of an ancestor outside it count as plain money.
	visible access.Scope

	rows map[rowID]*ledger.Usage
	// groupBytes is the size of the rows' groups.
	groupBytes int
	// holds has the groups of the latest holds, so that few captures need a look-up.
	holds map[journal.KeyID]string
	// heirs wait for the metadata of the entries that they refer to.
	heirs map[journal.KeyID][]item

	types, deltas, refs, counterparties, peers, occurred, metadata, grants journal.Array
}

// talliedColumns name a tally's arrays.
var talliedColumns = []string{"type", "delta", "ref", "counterparty", "peer_version", "occurred_at", "metadata", "grants"}

type rowID struct {
	period int
	group  string
	persist.Money
}

// figure is one of a row's sums.
type figure int

const (
	none figure = iota
	spent
	refunded
	credited
	lapsed
)

// item is what one entry adds to a row.
type item struct {
	rowID
	figure        figure
	amount, count int64
}

func newTally(q ledger.UsageQuery) *tally {
	t := &tally{UsageQuery: q, rows: map[rowID]*ledger.Usage{}, holds: map[journal.KeyID]string{}, heirs: map[journal.KeyID][]item{}}
	if name, is := strings.CutPrefix(q.GroupBy, "metadata."); is {
		t.name = name
	}
	return t
}

// span gives the times of the runs that may count: from the first to the second, and to the third if they have occurred_at.
func (t *tally) span() (from, to, late int64) {
	to = t.bounds[len(t.bounds)-1]
	return max(0, t.bounds[0]-soon.Milliseconds()), to, to + longAgo.Milliseconds()
}

func (t *tally) sorted() []ledger.Usage {
	rows := make([]ledger.Usage, 0, len(t.rows))
	for _, row := range t.rows {
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b ledger.Usage) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Scale, b.Scale))
	})
	return rows
}

// classify says which sum an entry adds to, and how much. Openings, adjustments and postings are not usage.
func classify(kind ledger.Type, delta int64) (figure, int64) {
	switch kind {
	case ledger.Debit, ledger.Capture, ledger.Renewal, ledger.Expiry, ledger.Release, ledger.Refund, ledger.TransferOut, ledger.Return:
		// A hold that was charged when it expired gives money back when it is corrected.
		if delta > 0 {
			return refunded, delta
		}
		return spent, -delta
	case ledger.Credit, ledger.TransferIn, ledger.Allowed, ledger.Revocation:
		return credited, delta
	case ledger.Lapse:
		return lapsed, -delta
	default:
		return none, 0
	}
}

func (t *tally) addRun(run *journal.Run, money persist.Money) error {
	if err := run.Split(talliedColumns, &t.types, &t.deltas, &t.refs, &t.counterparties, &t.peers, &t.occurred, &t.metadata, &t.grants); err != nil {
		return err
	}
	account, _, isShard := ledger.SplitShardID(run.Account)
	keys, it := run.Keys, item{rowID: rowID{Money: cmp.Or(money, t.money)}}
	for i := range int(run.Count) {
		var key string
		key, keys, _ = strings.Cut(keys, "\t")
		kind, owner := cmp.Or(ledger.Type(t.types.Text(i)), run.Type), run.Account
		if isCopy(kind, t.peers.Number(i, 0)) {
			if t.Account == "" {
				continue
			}
			owner = t.counterparties.Text(i)
		}
		if kind == ledger.Hold && t.name != "" {
			t.noteHold(journal.KeyID{Account: owner, Key: key}, t.metadata.Raw(i))
		}
		it.count = 1
		if it.figure, it.amount = classify(kind, t.deltas.Number(i, run.Delta)); it.amount == 0 || !t.place(&it, countsAt(t.occurred.Number(i, 0), run.At)) {
			continue
		}
		switch {
		case isShard && isTransfer(kind), kind == ledger.Return && journal.IsPostingOf(account, t.refs.Text(i)):
			continue
		case kind == ledger.Return, kind == ledger.TransferIn && t.scope.Has(t.counterparties.Text(i)):
			// The transfer was counted on its way out.
			it.count = 0
		}
		if err := t.addEntry(it, i, kind, owner); err != nil {
			return err
		}
	}
	return nil
}

// countsAt is the time under which an entry is reported. The lapse of a grant that expired long ago
// counts when it was written, since the report of that older range looks no further and is final.
func countsAt(occurredAt, at int64) int64 {
	if at-occurredAt > longAgo.Milliseconds() {
		return at
	}
	return occurredAt
}

// place sets an item's period, and reports whether the time is in the range.
func (t *tally) place(it *item, at int64) bool {
	if at >= t.bounds[it.period] && at < t.bounds[it.period+1] {
		return true
	}
	if at < t.bounds[0] || at >= t.bounds[len(t.bounds)-1] {
		return false
	}
	next, _ := slices.BinarySearch(t.bounds, at+1)
	it.period = next - 1
	return true
}

// addEntry finds the group of the run's i-th entry, which an operation on owner wrote.
func (t *tally) addEntry(it item, i int, kind ledger.Type, owner string) error {
	switch t.GroupBy {
	case "":
	case "account":
		it.group, _, _ = ledger.SplitShardID(owner)
	case "type":
		it.group = string(kind)
	case "grant":
		return t.addByGrant(it, t.grants.Raw(i))
	default:
		if metadata := t.metadata.Raw(i); metadata != "" || !inherits(kind) {
			it.group = t.groupOf(metadata)
			break
		}
		ref, known := journal.KeyID{Account: owner, Key: t.refs.Text(i)}, false
		if it.group, known = t.holds[ref]; !known {
			t.heirs[cloneID(ref)] = append(t.heirs[ref], it)
			return nil
		}
	}
	return t.add(it)
}

func (t *tally) groupOf(metadata string) string {
	for name, value := range journal.Members(metadata) {
		if name == t.name {
			return value
		}
		if t.names != nil && name != "" && !t.names[name] && len(t.names) <= maxNames {
			t.names[strings.Clone(name)] = true
		}
	}
	return ""
}

// addByGrant divides an item among the grants of the nearest level that drew on any. The rest is plain money.
// The operation counts once, under the first of them.
func (t *tally) addByGrant(it item, grants string) error {
	var entry journal.Entry
	entry.Grants = grants
	parts := slices.DeleteFunc(entry.Parts(), func(part ledger.GrantPart) bool {
		return part.Amount == 0 || part.Account != "" && !t.visible.Has(part.Account)
	})
	plain, sign := it.amount, int64(cmp.Compare(it.amount, 0))
	for _, part := range parts {
		if part.Account != parts[0].Account {
			break
		}
		it.group, it.amount = part.Grant, sign*part.Amount
		if err := t.add(it); err != nil {
			return err
		}
		plain, it.count = plain-it.amount, 0
	}
	if it.group, it.amount = "", plain; plain == 0 {
		return nil
	}
	return t.add(it)
}

// inherits reports whether an entry with no metadata takes that of the entry which its ref names.
func inherits(kind ledger.Type) bool {
	switch kind {
	case ledger.Capture, ledger.Renewal, ledger.Expiry, ledger.Release, ledger.Refund, ledger.Return, ledger.Revocation, ledger.Lapse:
		return true
	default:
		return false
	}
}

func cloneID(id journal.KeyID) journal.KeyID {
	return journal.KeyID{Account: strings.Clone(id.Account), Key: strings.Clone(id.Key)}
}

// holdsKept bounds the memory of tally.holds.
const holdsKept = 20_000

func (t *tally) noteHold(id journal.KeyID, metadata string) {
	if len(t.holds) >= holdsKept {
		clear(t.holds)
	}
	t.holds[cloneID(id)] = strings.Clone(t.groupOf(metadata))
}

// inherit counts the items that wait for metadata. The refund of a capture may take two rounds.
func (t *tally) inherit(ctx context.Context, db *persist.DB) error {
	for len(t.heirs) > 0 {
		waiting := t.heirs
		t.heirs = map[journal.KeyID][]item{}
		for keys := range slices.Chunk(slices.Collect(maps.Keys(waiting)), ledger.MaxPage) {
			named, err := db.Named(ctx, keys)
			for i := 0; i < len(keys) && err == nil; i++ {
				err = t.bequeath(cmp.Or(named[keys[i]], &journal.Entry{}), waiting[keys[i]])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tally) bequeath(e *journal.Entry, heirs []item) error {
	t.disinherited = t.disinherited || e.Retired
	if e.Metadata == "" && (e.Type == ledger.Capture || e.Type == ledger.Renewal) {
		hold := journal.KeyID{Account: e.Account, Key: e.Ref}
		t.heirs[hold] = append(t.heirs[hold], heirs...)
		return nil
	}
	for _, it := range heirs {
		it.group = t.groupOf(e.Metadata)
		if err := t.add(it); err != nil {
			return err
		}
	}
	return nil
}

// maxGroupBytes bounds a report whose groups are long.
const maxGroupBytes = 8 << 20

func (t *tally) add(it item) error {
	row := t.rows[it.rowID]
	if row == nil {
		if t.groupBytes += len(it.group); len(t.rows) == ledger.MaxUsageRows || t.groupBytes > maxGroupBytes {
			return errTooManyRows
		}
		// The copy does not keep its run in memory.
		it.group = strings.Clone(it.group)
		row = &ledger.Usage{Start: time.UnixMilli(t.bounds[it.period]).UTC(), Group: it.group, Currency: it.Currency, Scale: it.Scale}
		if t.Period != "" {
			row.Start, _ = t.Period.Window(row.Start, t.zone)
		}
		t.rows[it.rowID] = row
	}
	sum := [...]*int64{spent: &row.Spent, refunded: &row.Refunded, credited: &row.Credited, lapsed: &row.Lapsed}[it.figure]
	if *sum+it.amount < *sum != (it.amount < 0) {
		return tooMuchMoved(t.Account, row.Start)
	}
	*sum, row.Count = *sum+it.amount, row.Count+it.count
	return nil
}
