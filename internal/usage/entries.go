package usage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// runColumns has the columns of one run that reports read. Its memory serves run after run.
type runColumns struct {
	types, deltas, refs, counterparties, peerVersions, occurredAt, metadata, grants journal.Array
}

var runColumnNames = []string{
	"type", "delta", "ref", "counterparty", "peer_version", "occurred_at", "metadata", "grants",
}

func (c *runColumns) read(run *journal.Run) error {
	return run.Split(runColumnNames,
		&c.types, &c.deltas, &c.refs, &c.counterparties, &c.peerVersions, &c.occurredAt, &c.metadata, &c.grants)
}

// typeOf returns the type of the run's i-th entry.
func (c *runColumns) typeOf(run *journal.Run, i int) ledger.Type {
	return cmp.Or(ledger.Type(c.types.Text(i)), run.Type)
}

// classify says which sum an entry adds to, and how much. Openings, adjustments and postings
// are not usage.
func classify(kind ledger.Type, delta int64) (figure, int64) {
	switch kind {
	case ledger.Debit, ledger.Capture, ledger.Renewal, ledger.Expiry,
		ledger.Release, ledger.Refund, ledger.TransferOut, ledger.Return:
		// The sign decides, since even a capture gives money back if it corrects an expiry's charge.
		if delta > 0 {
			return refunded, delta
		}
		return spent, -delta
	case ledger.Credit, ledger.TransferIn, ledger.Allowed, ledger.Revocation, ledger.Reversal:
		return credited, delta
	case ledger.Lapse:
		return lapsed, -delta
	default:
		return notUsage, 0
	}
}

// reportedAt is the time under which an entry is reported. The lapse of a grant that expired long
// ago counts when it was written, because the report of that older range is already final.
func reportedAt(occurredAt, at int64) int64 {
	if at-occurredAt > maxBackdating.Milliseconds() {
		return at
	}
	return occurredAt
}

// addRun counts the entries of a run.
func (t *tally) addRun(run *journal.Run, money history.Money) error {
	c := &t.columns
	if err := c.read(run); err != nil {
		return err
	}
	account, _, isShard := ledger.SplitShardID(run.Account)
	it := item{rowID: rowID{Money: cmp.Or(money, t.money)}}
	laterKeys := run.Keys

	for i := range int(run.Count) {
		var key string
		key, laterKeys, _ = strings.Cut(laterKeys, "\t")
		kind := c.typeOf(run, i)

		// A report on one account finds its budgets' operations by their copies. A report on a
		// prefix reads the budgets themselves.
		owner := run.Account
		if history.IsCopy(kind, c.peerVersions.Number(i, 0)) {
			if t.Account == "" {
				continue
			}
			owner = c.counterparties.Text(i)
		}
		if kind == ledger.Hold && t.metadataName != "" {
			t.noteHold(journal.KeyID{Account: owner, Key: key}, c.metadata.Raw(i))
		}

		it.figure, it.amount = classify(kind, c.deltas.Number(i, run.Delta))
		if it.amount == 0 || !t.setPeriod(&it, reportedAt(c.occurredAt.Number(i, 0), run.At)) {
			continue
		}
		switch {
		case isShard && history.IsTransfer(kind):
			// A rebalance between shards is not usage.
			continue
		case kind == ledger.Return && journal.IsPostingOf(account, c.refs.Text(i)):
			continue
		case kind == ledger.Return, kind == ledger.TransferIn && t.reported.Has(c.counterparties.Text(i)):
			// The transfer was counted on its way out.
			it.count = 0
		default:
			it.count = 1
		}
		if err := t.addToGroup(it, i, kind, owner); err != nil {
			return err
		}
	}
	return nil
}

// addToGroup counts the item of the run's i-th entry, which an operation on owner wrote.
func (t *tally) addToGroup(it item, i int, kind ledger.Type, owner string) error {
	switch t.GroupBy {
	case "":
	case "account":
		it.group, _, _ = ledger.SplitShardID(owner)
	case "type":
		it.group = string(kind)
	case "grant":
		return t.addByGrant(it, t.columns.grants.Raw(i))
	default:
		metadata := t.columns.metadata.Raw(i)
		if inheritsMetadata(kind, metadata) {
			return t.addHeir(it, journal.KeyID{Account: owner, Key: t.columns.refs.Text(i)})
		}
		it.group = t.groupOf(metadata)
	}
	return t.add(it)
}

// groupOf returns the value that some metadata has for the tally's name.
func (t *tally) groupOf(metadata string) string {
	for name, value := range journal.Members(metadata) {
		if name == t.metadataName {
			return value
		}
		if t.namesSeen != nil && name != "" && !t.namesSeen[name] && len(t.namesSeen) <= maxNames {
			t.namesSeen[strings.Clone(name)] = true
		}
	}
	return ""
}

// addByGrant divides an item among the grants of the nearest level that drew on any. The rest is
// plain money. The operation counts once, under the first of them.
func (t *tally) addByGrant(it item, grants string) error {
	var entry journal.Entry
	entry.Grants = grants
	parts := slices.DeleteFunc(entry.Parts(), func(part ledger.GrantPart) bool {
		isHidden := part.Account != "" && !t.visible.Has(part.Account)
		return part.Amount == 0 || isHidden
	})

	plain := it.amount
	sign := int64(cmp.Compare(it.amount, 0))
	for _, part := range parts {
		if part.Account != parts[0].Account {
			break
		}
		it.group = part.Grant
		it.amount = sign * part.Amount
		if err := t.add(it); err != nil {
			return err
		}
		plain -= it.amount
		it.count = 0
	}
	if plain == 0 {
		return nil
	}
	it.group = ""
	it.amount = plain
	return t.add(it)
}
