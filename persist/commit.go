package persist

import (
	"context"
	"errors"
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
)

var (
	// ErrMoved means that the cursor is no longer where the caller saw it.
	ErrMoved = errors.New("the cursor has moved")
	// ErrMismatch means that an entry does not follow from its stored account.
	ErrMismatch = errors.New("an entry does not follow from the stored account")
)

// recentTokens is how many tokens the cursor keeps, for other instances to
// confirm their records by.
const recentTokens = 32

// Commit stores records that continue from a cursor, all or none, and returns
// the new cursor. After any error but ErrMoved and ErrMismatch they may be stored.
func (db *DB) Commit(ctx context.Context, partition int, from journal.Cursor, records []*journal.Record) (journal.Cursor, error) {
	b := &batch{partition: partition, from: from, to: from, byAccount: map[string]*change{}, byClaim: map[journal.ClaimID]int{}}
	for _, record := range records {
		if err := b.add(record); err != nil {
			return from, err
		}
	}
	b.to.Recent = b.to.Recent[max(0, len(b.to.Recent)-recentTokens*journal.TokenLength):]
	if err := db.dialect.commit(ctx, b); err != nil {
		return from, err
	}
	return b.to, nil
}

// batch is the rows of one commit, with each account and claim once.
type batch struct {
	partition int
	from, to  journal.Cursor

	// plain entries are their own rows in operations too; keys has the others.
	plain, detailed, keys []*journal.Line
	opened, changed       []*change
	claims                []*journal.Claim
	events                []Event

	byAccount map[string]*change
	byClaim   map[journal.ClaimID]int
}

// change is an account's last state, and what its first entry started from.
type change struct {
	journal.State
	fromVersion, fromBalance, firstAt int64
}

func (b *batch) add(record *journal.Record) error {
	b.to.Position, b.to.At, b.to.Operations = record.Position, record.At, record.Operations
	b.to.Recent += record.Token
	var account *change
	for i := range record.Lines {
		line := &record.Lines[i]
		if account == nil || account.ID != line.Account {
			account = b.changeOf(line)
		}
		if line.Version != account.Version+1 || line.Balance != account.Balance+line.Delta {
			return fmt.Errorf("%w: version %d of %q", ErrMismatch, line.Version, line.Account)
		}
		account.Version, account.Balance = line.Version, line.Balance
		b.addLine(line)
	}
	for _, state := range record.Accounts {
		account := b.byAccount[state.ID]
		if account == nil || account.Version != state.Version || account.Balance != state.Balance {
			return fmt.Errorf("%w: version %d of %q", ErrMismatch, state.Version, state.ID)
		}
		if state.Settings == "" {
			state.Settings = account.Settings
		}
		account.State = state
	}
	for i := range record.Voids {
		b.keys = append(b.keys, &record.Voids[i])
	}
	for i := range record.Claims {
		b.addClaim(&record.Claims[i])
	}
	for _, low := range record.Events {
		b.events = append(b.events, lowBalanceEvent(b.from.Database, record.At, low))
	}
	return nil
}

func (b *batch) changeOf(line *journal.Line) *change {
	account := b.byAccount[line.Account]
	if account != nil {
		return account
	}
	account = &change{fromVersion: line.Version - 1, fromBalance: line.Balance - line.Delta, firstAt: line.At}
	account.State = journal.State{ID: line.Account, Version: account.fromVersion, Balance: account.fromBalance}
	b.byAccount[line.Account] = account
	if line.Version == 1 {
		b.opened = append(b.opened, account)
	} else {
		b.changed = append(b.changed, account)
	}
	return account
}

func (b *batch) addLine(line *journal.Line) {
	if line.Named && line.Detail == nil {
		b.plain = append(b.plain, line)
		return
	}
	b.detailed = append(b.detailed, line)
	if line.Named {
		b.keys = append(b.keys, line)
	}
}

func (b *batch) addClaim(claim *journal.Claim) {
	if i, seen := b.byClaim[claim.ClaimID]; seen {
		b.claims[i] = claim
		return
	}
	b.byClaim[claim.ClaimID] = len(b.claims)
	b.claims = append(b.claims, claim)
}

// moveCursor is the compare-and-set with which a commit starts.
func (b *batch) moveCursor() (sql string, args []any) {
	return `UPDATE cursors SET sequence = $1, token = $2, at = $3, operations = $4, recent = $5
		WHERE partition = $6 AND generation = $7 AND sequence = $8 AND token = $9`,
		[]any{b.to.Sequence, b.to.Token, b.to.At, b.to.Operations, b.to.Recent,
			b.partition, b.from.Generation, b.from.Sequence, b.from.Token}
}
