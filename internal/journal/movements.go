package journal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// The script decides, and this file describes. What the rules did is a list of movements, each a few numbers.
// Entries are built from them by running sums, with no knowledge of any money rule, and the sums must
// arrive at the figures that the script left.
//
// A movement starts with its kind. An account is given by its place among the record's accounts, a text
// by its place among the texts, and a command by its place among the commands. All count from 1.
//
//	entry type         subject  account  delta    change of held
//	movePart           grant    account  amount   change of held
//	moveInternalPart   grant    account  carried  repaid
//	moveEvent          type     account  data     0
//	moveSettings       text     account  0        0
//	moveVoidedKey      entry    account  0        0
//	moveLegInTransit   entry    account  to       amount
//	column             value
//
// An entry's subject is its command. If the entry goes with another, as an ancestor's copy or the other side
// of a transfer does, it is minus the place of that entry's movement in the list of numbers.
// A part belongs to the next entry of its account, and a column to the next entry of any.
const (
	movePart = 50 + iota
	moveInternalPart
	moveEvent
	moveSettings
	moveVoidedKey
	moveLegInTransit

	// columnKey makes the next entry one of the service's own, which takes nothing from the command.
	columnKey = 98
	// columnAmount is for an amount that is not the size of the delta or, where that is 0, of the change of held.
	columnAmount = 99
	// firstColumn is the kind of the first column of Details.
	firstColumn = 100

	movementSize, columnSize = 5, 2
)

var errMovement = errors.New("a movement is not one that the rules make")

// figures are the running sums of an account.
type figures struct {
	balance, held, version, totalInLow, totalInHigh int64
}

func (f *figures) add(delta, heldChange int64) {
	f.version++
	f.balance += delta
	f.held += heldChange
	f.totalInLow += max(0, delta)
	if f.totalInLow >= lowWordLimit {
		f.totalInLow -= lowWordLimit
		f.totalInHigh++
	}
}

// movedAccount is an account that a record may change.
type movedAccount struct {
	id string
	// running starts as the figures before the record, and must end as those after it.
	running, after figures
	// state is the account as the record leaves it. It has no ID if the record leaves the account alone.
	state State
	// parts are those of its next entry.
	parts []ledger.GrantPart
}

// describer builds the entries, events and voided keys of a record from its movements.
type describer struct {
	record   *Record
	commands *commandTexts
	accounts []movedAccount
	texts    []string
	numbers  []int64

	// columns has the places of the column movements since the last entry.
	columns []int
	// origins has, for each entry, the place of its own movement or else of the one that it goes with.
	origins []int
	scratch []byte
}

func (d *describer) describe() error {
	count := 0
	for place := 0; place < len(d.numbers); place += sizeOfMovement(d.numbers[place]) {
		if d.numbers[place] < movePart {
			count++
		}
	}
	d.record.Entries = make([]Entry, 0, count)
	d.origins = make([]int, 0, count)

	for place := 0; place < len(d.numbers); place += sizeOfMovement(d.numbers[place]) {
		if err := d.follow(place); err != nil {
			return fmt.Errorf("%w, at number %d", err, place+1)
		}
	}
	for i := range d.accounts {
		account := &d.accounts[i]
		if account.running != account.after || len(account.parts) > 0 {
			return fmt.Errorf("the movements of %q do not lead to its figures", account.id)
		}
		if account.state.ID != "" {
			d.record.Accounts = append(d.record.Accounts, account.state)
		}
	}
	return nil
}

func sizeOfMovement(kind int64) int {
	if kind >= columnKey {
		return columnSize
	}
	return movementSize
}

// follow takes the movement that starts at a place in the list of numbers.
func (d *describer) follow(place int) error {
	kind := d.numbers[place]
	if place+sizeOfMovement(kind) > len(d.numbers) {
		return errMovement
	}
	if kind >= columnKey {
		d.columns = append(d.columns, place)
		return nil
	}
	subject, index, first, second := d.numbers[place+1], d.numbers[place+2], d.numbers[place+3], d.numbers[place+4]
	if index < 1 || index > int64(len(d.accounts)) {
		return errMovement
	}
	account := &d.accounts[index-1]
	switch {
	case kind >= 1 && kind <= int64(len(entryTypes)):
		return d.addEntry(place, account)
	case kind == moveVoidedKey:
		return d.addVoidedKey(int(subject) - 1)
	case kind == moveLegInTransit:
		return d.addLegInTransit(int(subject)-1, Leg{To: d.text(first), Amount: second})
	case d.text(subject) == "":
		return errMovement
	case kind == movePart:
		part := account.part(d.text(subject))
		part.Amount += first
		part.Held += second
	case kind == moveInternalPart:
		part := account.part(d.text(subject))
		part.Carried += first
		part.Repaid += second
	case kind == moveEvent:
		event := Event{
			Account: account.id,
			Version: account.running.version,
			Type:    d.text(subject),
			Data:    d.text(first),
		}
		d.record.Events = append(d.record.Events, event)
	case kind == moveSettings:
		account.state.Settings = d.text(subject)
	default:
		return errMovement
	}
	return nil
}

// text returns the text in a place, or "" if there is none.
func (d *describer) text(place int64) string {
	if place < 1 || place > int64(len(d.texts)) {
		return ""
	}
	return d.texts[place-1]
}

// part returns what the account's next entry does to a grant so far.
func (a *movedAccount) part(grant string) *ledger.GrantPart {
	for i := range a.parts {
		if a.parts[i].Grant == grant {
			return &a.parts[i]
		}
	}
	a.parts = append(a.parts, ledger.GrantPart{Grant: grant})
	return &a.parts[len(a.parts)-1]
}

// entryFrom returns the index of the entry whose movement starts at a place, or -1. It is among the latest.
func (d *describer) entryFrom(place int) int {
	found := -1
	for i := len(d.origins) - 1; i >= 0 && d.origins[i] >= place; i-- {
		if d.origins[i] == place {
			found = i
		}
	}
	return found
}

func (d *describer) addEntry(place int, account *movedAccount) error {
	kind := &entryTypes[d.numbers[place]-1]
	subject, delta, heldChange := d.numbers[place+1], d.numbers[place+3], d.numbers[place+4]
	account.running.add(delta, heldChange)

	index := len(d.record.Entries)
	d.record.Entries = d.record.Entries[:index+1]
	entry := &d.record.Entries[index]
	entry.Account = account.id
	entry.Type = kind.Type
	entry.At = d.record.At
	entry.Version = account.running.version
	entry.Delta = delta
	entry.Balance = account.running.balance
	entry.Held = account.running.held
	entry.TotalInLow = account.running.totalInLow
	entry.TotalInHigh = account.running.totalInHigh
	entry.Amount = max(delta, -delta)
	if delta == 0 {
		entry.Amount = max(heldChange, -heldChange)
	}

	origin, first := place, index
	if subject < 0 {
		origin = int(-subject) - 1
		first = d.entryFrom(origin)
		if first < 0 {
			return errMovement
		}
		if kind.copied {
			entry.becomeCopy(&d.record.Entries[first])
		} else {
			entry.becomeOtherSide(&d.record.Entries[first])
		}
	} else if !d.hasOwnKey() {
		if err := d.commands.fill(entry, subject); err != nil {
			return err
		}
	}
	d.origins = append(d.origins, origin)
	d.addParts(account, first)
	if err := d.setColumns(entry); err != nil {
		return err
	}
	if original := &d.record.Entries[first]; first != index && kind.copied {
		original.LapsedAbove = max(original.LapsedAbove, entry.Lapsed)
	}
	return nil
}

// becomeCopy makes the entry an ancestor's copy of another. That has no legs yet, and so the copy has none.
func (e *Entry) becomeCopy(first *Entry) {
	e.Key = first.Key
	e.Amount = first.Amount
	e.Details = first.Details
	e.Counterparty = first.Account
	e.PeerVersion = first.Version
	// These columns are about one account's own grants and debts.
	e.Grants = ""
	e.GrantsAfter = ""
	e.GrantTerms = ""
	e.Lapsed = 0
	e.LapsedAbove = 0
	e.Paid = ""
	e.Debts = ""
}

func (d *describer) hasOwnKey() bool {
	return slices.ContainsFunc(d.columns, func(place int) bool { return d.numbers[place] == columnKey })
}

func (d *describer) setColumns(entry *Entry) error {
	for _, place := range d.columns {
		kind, value := d.numbers[place], d.numbers[place+1]
		switch {
		case kind == columnKey:
			entry.Key = d.text(value)
		case kind == columnAmount:
			entry.Amount = value
		case kind-firstColumn >= int64(len(columns)):
			return errMovement
		case columns[kind-firstColumn].text:
			*columns[kind-firstColumn].textIn(&entry.Details) = d.text(value)
		default:
			*columns[kind-firstColumn].numberIn(&entry.Details) = value
		}
	}
	d.columns = d.columns[:0]
	return nil
}

// addParts gives an account's parts to its entry, which is the last. If that is an ancestor's copy of the
// entry at the index first, then the entries of the levels below list them too, under the ancestor's id.
func (d *describer) addParts(account *movedAccount, first int) {
	if len(account.parts) == 0 {
		return
	}
	last := len(d.record.Entries) - 1
	for i := first; i <= last; i++ {
		if d.origins[i] != d.origins[last] {
			// This is a lapse that came between the levels.
			continue
		}
		owner := account.id
		if i == last {
			owner = ""
		}
		d.listParts(&d.record.Entries[i], account.parts, owner)
	}
	account.parts = account.parts[:0]
}

// listParts adds to an entry's column Grants.
func (d *describer) listParts(entry *Entry, parts []ledger.GrantPart, owner string) {
	list := d.scratch[:0]
	if entry.Grants != "" {
		list = append(list, entry.Grants[:len(entry.Grants)-1]...)
	}
	for _, part := range parts {
		if part == (ledger.GrantPart{Grant: part.Grant}) {
			continue
		}
		if entry.Delta == 0 && entry.Type != ledger.Renewal {
			// Where no money moves, a part's amount is what is reserved, freed or carried.
			part.Amount = max(part.Held, -part.Held, part.Carried, -part.Carried)
		}
		part.Account = owner
		list = AppendPart(list, &part)
	}
	if len(list) > 0 {
		list = append(list, ']')
		entry.Grants = string(list)
	}
	d.scratch = list
}

// addLegInTransit lists a leg in the entry whose movement starts at a place.
func (d *describer) addLegInTransit(place int, leg Leg) error {
	index := d.entryFrom(place)
	if index < 0 || leg.To == "" {
		return errMovement
	}
	payer := &d.record.Entries[index]
	payer.Legs = withLeg(payer.Legs, leg)
	return nil
}

// addVoidedKey marks the ref of the void whose movement starts at a place.
func (d *describer) addVoidedKey(place int) error {
	index := d.entryFrom(place)
	if index < 0 {
		return errMovement
	}
	d.record.Voids = append(d.record.Voids, *d.record.Entries[index].voidedKey())
	return nil
}
