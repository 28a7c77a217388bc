package usage

import (
	"cmp"
	"strings"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// runColumns has the columns of one run that reports read. Its memory serves run after run.
type runColumns struct {
	types, deltas, shownKeys, refs, counterparties, peerVersions, occurredAt, metadata, grants journal.Array
}

var runColumnNames = []string{
	"type", "delta", "shown_key", "ref", "counterparty", "peer_version", "occurred_at", "metadata", "grants",
}

func (c *runColumns) read(run *journal.Run) error {
	return run.Split(runColumnNames,
		&c.types, &c.deltas, &c.shownKeys, &c.refs, &c.counterparties,
		&c.peerVersions, &c.occurredAt, &c.metadata, &c.grants)
}

// typeOf returns the type of the run's i-th entry.
func (c *runColumns) typeOf(run *journal.Run, i int) ledger.Type {
	return cmp.Or(ledger.Type(c.types.Text(i)), run.Type)
}

// originalOf names the operation that the ref of the run's i-th entry does. That entry is of an operation on owner.
func (c *runColumns) originalOf(i int, kind ledger.Type, owner string) journal.KeyID {
	if kind == ledger.Reversal {
		// What is reversed was an operation of the payer.
		owner = c.counterparties.Text(i)
	}
	return journal.KeyID{Account: owner, Key: c.refs.Text(i)}
}

// classify says which sum an entry adds to, and how much. Openings, adjustments and postings
// are not usage, and add nothing.
func classify(kind ledger.Type, delta int64) (figure, int64) {
	switch kind {
	case ledger.Debit, ledger.Capture, ledger.Renewal, ledger.Expiry,
		ledger.Release, ledger.Refund, ledger.TransferOut, ledger.Return:
		// The sign decides, since even a capture gives money back if it corrects an expiry's charge.
		if delta > 0 {
			return refunded, delta
		}
		return spent, -delta
	case ledger.Credit, ledger.TransferIn, ledger.Allowed, ledger.Activation, ledger.Revocation, ledger.Reversal:
		return credited, delta
	case ledger.Lapse:
		return lapsed, -delta
	default:
		return spent, 0
	}
}

// reportedAt is the time under which an entry is reported.
func reportedAt(kind ledger.Type, occurredAt, at int64) int64 {
	if kind == ledger.Lapse {
		// A grant that expires as a period begins was the last period's, so it lapses in its own last moment.
		occurredAt--
	}
	// What is dated long ago counts when it was written, because the report of that older range is already final.
	if at-occurredAt > maxBackdating.Milliseconds() {
		return at
	}
	return occurredAt
}

// entry is what a report reads of one entry.
type entry struct {
	kind ledger.Type
	// account has the entry in its history. owner is the account of the operation, and so a budget
	// under that one if the entry is a copy.
	account, owner string
	// original is the operation that its ref names.
	original journal.KeyID
	// metadata and grants are JSON.
	metadata, grants string
}

// repaysOrCarries reports whether an entry may have moved grant money that its delta does not show.
func (e *entry) repaysOrCarries() bool {
	return strings.Contains(e.grants, `"repaid":`) || strings.Contains(e.grants, `"carried":`)
}

func (e *entry) parts() []ledger.GrantPart {
	var stored journal.Entry
	stored.Grants = e.grants
	return stored.Parts()
}

// addRun counts the entries of a run.
func (t *tally) addRun(run *journal.Run, money history.Money) error {
	c := &t.columns
	if err := c.read(run); err != nil {
		return err
	}
	account, _, isShard := ledger.SplitShardID(run.Account)
	it := item{rowID: rowID{Money: money}}
	laterKeys := run.Keys

	for i := range int(run.Count) {
		var key string
		key, laterKeys, _ = strings.Cut(laterKeys, "\t")
		e := entry{
			kind:     c.typeOf(run, i),
			account:  run.Account,
			owner:    run.Account,
			metadata: c.metadata.Raw(i),
			grants:   c.grants.Raw(i),
		}
		if history.IsCopy(e.kind, c.peerVersions.Number(i, 0)) {
			e.owner = c.counterparties.Text(i)
		}
		t.noteOriginal(&e, key)

		it.figure, it.amount = classify(e.kind, c.deltas.Number(i, run.Delta))
		// A refund moves nothing at first if all its legs are in other partitions, but it is counted then.
		if it.amount == 0 && e.kind != ledger.Refund && !e.repaysOrCarries() {
			continue
		}
		if !t.setPeriod(&it, reportedAt(e.kind, c.occurredAt.Number(i, 0), run.At)) {
			continue
		}
		e.original = c.originalOf(i, e.kind, e.owner)
		switch {
		case isShard && history.IsTransfer(e.kind) && strings.HasPrefix(c.counterparties.Text(i), account+"#"):
			// A rebalance between shards is not usage.
			continue
		case e.kind == ledger.Return && journal.IsPostingOf(run.Account, e.original.Key):
			continue
		case e.kind == ledger.Return, e.kind == ledger.Refund && c.shownKeys.Text(i) != "":
			// This ends a leg in transit, whose operation was counted when the leg set out.
			it.count = 0
		default:
			it.count = 1
		}
		t.addEntry(&e, it)
	}
	return nil
}

// noteOriginal remembers the metadata of a hold or a grant, if later entries will ask for it.
func (t *tally) noteOriginal(e *entry, key string) {
	switch {
	case e.kind == ledger.Hold && t.byOwnMetadata:
		t.originals.note(journal.KeyID{Account: e.owner, Key: key}, e.metadata)
	case e.kind == ledger.Credit && e.grants != "" && t.groupsBy(byGrantMetadata):
		for _, part := range e.parts() {
			t.originals.note(journal.KeyID{Account: e.account, Key: part.Grant}, e.metadata)
		}
	}
}

// addEntry counts what an entry moved, which is given as an item without groups, and what it repaid and carried.
func (t *tally) addEntry(e *entry, moved item) {
	it := heir{item: moved}
	t.setOwnGroups(&it, e)
	var parts []ledger.GrantPart
	if e.grants != "" && (t.splitsByGrant || e.repaysOrCarries()) {
		parts = e.parts()
	}
	switch {
	case it.amount == 0 && e.kind != ledger.Refund:
	case t.splitsByGrant && it.amount != 0:
		t.divideAmongGrants(it, e.account, parts)
	default:
		t.addOrKeep(&it)
	}

	it.count = 0
	for _, part := range parts {
		// What an ancestor's grants do among themselves is in the reports on that ancestor.
		if part.Account != "" {
			continue
		}
		t.addForGrant(it, journal.KeyID{Account: e.account, Key: part.Grant}, repaid, part.Repaid)
		t.addForGrant(it, journal.KeyID{Account: e.account, Key: part.Grant}, carried, part.Carried)
	}
}

// setOwnGroups gives an item the groups that do not depend on a grant.
func (t *tally) setOwnGroups(it *heir, e *entry) {
	for place, g := range t.groupings {
		switch g.by {
		case byAccount:
			it.groups[place], _, _ = ledger.SplitShardID(e.owner)
		case byType:
			it.groups[place] = string(e.kind)
		case byMetadata:
			var isOwn bool
			it.groups[place], isOwn = t.valueIn(e.metadata, g.name)
			if !isOwn && inheritsMetadata(e.kind) {
				t.inherit(it, place, e.original)
			}
		}
	}
}

// valueIn returns the value that some metadata has for a name, and whether it has one.
func (t *tally) valueIn(metadata, wanted string) (string, bool) {
	for name, value := range journal.Members(metadata) {
		if name == wanted {
			return value, true
		}
		if t.namesSeen != nil && name != "" && !t.namesSeen[name] && len(t.namesSeen) <= maxNames {
			t.namesSeen[strings.Clone(name)] = true
		}
	}
	return "", false
}

// divideAmongGrants divides an item of an account among the grants of the nearest level that drew on any.
// The rest is plain money. The operation counts once, under the first of them.
func (t *tally) divideAmongGrants(it heir, account string, parts []ledger.GrantPart) {
	plain := it.amount
	sign := int64(cmp.Compare(it.amount, 0))
	nearest := ""
	for _, part := range parts {
		level := cmp.Or(part.Account, account)
		isHidden := part.Account != "" && !t.visible.Has(part.Account)
		if part.Amount == 0 || isHidden {
			continue
		}
		nearest = cmp.Or(nearest, level)
		if level != nearest {
			break
		}
		t.addForGrant(it, journal.KeyID{Account: level, Key: part.Grant}, it.figure, sign*part.Amount)
		plain -= sign * part.Amount
		it.count = 0
	}
	t.addForGrant(it, journal.KeyID{}, it.figure, plain)
}

// addForGrant counts an amount under an item's groups and those of a grant. Plain money has the zero grant.
func (t *tally) addForGrant(it heir, grant journal.KeyID, f figure, amount int64) {
	if amount == 0 {
		return
	}
	it.figure = f
	it.amount = amount
	t.setGrantGroups(&it, grant)
	t.addOrKeep(&it)
}

func (t *tally) setGrantGroups(it *heir, grant journal.KeyID) {
	for place, g := range t.groupings {
		switch g.by {
		case byGrant:
			it.groups[place] = grant.Key
		case byGrantMetadata:
			t.inherit(it, place, grant)
		}
	}
}
