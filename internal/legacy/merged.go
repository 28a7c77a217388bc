package legacy

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Format 2 stored the plain debits of one tree as "merged debits": a text from which their entries are
// worked out, and a JSON list of their keys.
//
// The text has a line for each of: the amounts, the places of the accounts, the actors and the metadata.
// Such a line has a value for each debit, split by tabs, or one value for all. Then comes a line with the
// time, and one for each account and ancestor with the figures that it started from.

var errMerged = errors.New("its merged debits are unreadable")

// level is an account's running figures.
type level struct {
	id, parent                                      string
	version, balance, held, totalInLow, totalInHigh int64
	grants                                          []journal.Grant
}

func parseLevel(line string) (*level, error) {
	cells := strings.Split(line, "\t")
	if len(cells) < 7 {
		return nil, errMerged
	}
	l := &level{id: cells[0], parent: cells[1]}
	for i, number := range []*int64{&l.version, &l.balance, &l.held, &l.totalInLow, &l.totalInHigh} {
		var err error
		if *number, err = strconv.ParseInt(cells[2+i], 10, 64); err != nil {
			return nil, errMerged
		}
	}
	if len(cells) > 7 && json.Unmarshal([]byte(cells[7]), &l.grants) != nil {
		return nil, errMerged
	}
	return l, nil
}

// mergedDebits is the text, taken apart.
type mergedDebits struct {
	amounts, places, actors, metadata []string
	at                                int64
	levels                            []*level
	byID                              map[string]*level
}

func parseMergedDebits(text string) (*mergedDebits, error) {
	lines := strings.Split(text, "\n")
	if len(lines) < 6 {
		return nil, errMerged
	}
	at, err := strconv.ParseInt(lines[4], 10, 64)
	if err != nil {
		return nil, errMerged
	}
	debits := &mergedDebits{
		amounts:  strings.Split(lines[0], "\t"),
		places:   strings.Split(lines[1], "\t"),
		actors:   strings.Split(lines[2], "\t"),
		metadata: strings.Split(lines[3], "\t"),
		at:       at,
		byID:     map[string]*level{},
	}
	for _, line := range lines[5:] {
		l, err := parseLevel(line)
		if err != nil {
			return nil, err
		}
		debits.levels = append(debits.levels, l)
		debits.byID[l.id] = l
	}
	return debits, nil
}

func valueOf(line []string, debit int) string { return line[min(debit, len(line)-1)] }

// family returns the account of a debit and then each of its ancestors, or nil if the text is damaged.
func (m *mergedDebits) family(debit int) []*level {
	place, err := strconv.Atoi(valueOf(m.places, debit))
	if err != nil || place < 0 || place >= len(m.levels) {
		return nil
	}
	family := []*level{m.levels[place]}
	for last := family[0]; last.parent != ""; last = family[len(family)-1] {
		parent := m.byID[last.parent]
		if parent == nil || slices.Contains(family, parent) {
			return nil
		}
		family = append(family, parent)
	}
	return family
}

// appendMergedDebits adds the entry of each debit, and a copy of it for each ancestor.
func appendMergedDebits(entries []journal.Entry, text, keys string) ([]journal.Entry, error) {
	debits, err := parseMergedDebits(text)
	if err != nil {
		return nil, err
	}
	var fields []string
	if err := json.Unmarshal([]byte(keys), &fields); err != nil {
		return nil, errMerged
	}
	for debit, field := range fields {
		id := journal.ParseKeyID(field)
		amount, err := strconv.ParseInt(valueOf(debits.amounts, debit), 10, 64)
		family := debits.family(debit)
		if id.Key == "" || err != nil || family == nil {
			return nil, errMerged
		}
		common := journal.Entry{Key: id.Key, Type: ledger.Debit, At: debits.at, Delta: -amount, Amount: amount}
		common.Actor = valueOf(debits.actors, debit)
		common.Metadata = valueOf(debits.metadata, debit)
		entries = appendDebit(entries, &common, family)
	}
	return entries, nil
}

func appendDebit(entries []journal.Entry, common *journal.Entry, family []*level) []journal.Entry {
	drawn := make([][]ledger.GrantPart, len(family))
	for i, l := range family {
		drawn[i] = l.spend(common.Amount)
	}
	for i, l := range family {
		entry := *common
		entry.Account = l.id
		entry.Version = l.version
		entry.Balance = l.balance
		entry.Held = l.held
		entry.TotalInLow = l.totalInLow
		entry.TotalInHigh = l.totalInHigh
		if i == 0 {
			entry.Fingerprint = journal.Implied
		} else {
			entry.Counterparty = family[0].id
			entry.PeerVersion = family[0].version
		}
		entry.Grants = partsColumn(drawn[i:], family[i:])
		if l.version%journal.GrantsEvery == 0 && len(l.grants) > 0 {
			// Numbers and names always encode.
			list, _ := json.Marshal(l.grants)
			entry.GrantsAfter = string(list)
		}
		entries = append(entries, entry)
	}
	return entries
}

// spend takes a debit from the level as format 2 did, and returns what each grant paid.
func (l *level) spend(amount int64) (parts []ledger.GrantPart) {
	l.version++
	l.balance -= amount
	for i := range l.grants {
		grant := &l.grants[i]
		if taken := min(amount, grant.Remaining-grant.Held); taken > 0 {
			grant.Remaining -= taken
			amount -= taken
			parts = append(parts, ledger.GrantPart{Grant: grant.Grant, Amount: taken})
		}
	}
	l.grants = slices.DeleteFunc(l.grants, func(g journal.Grant) bool { return g.Remaining == 0 && !g.OfAllowance() })
	return parts
}

// partsColumn lists the parts of the first of some levels, and then those of its ancestors.
func partsColumn(drawn [][]ledger.GrantPart, levels []*level) string {
	var list []byte
	for i, parts := range drawn {
		for _, part := range parts {
			if i > 0 {
				part.Account = levels[i].id
			}
			list = journal.AppendPart(list, &part)
		}
	}
	if list == nil {
		return ""
	}
	return string(list) + "]"
}
