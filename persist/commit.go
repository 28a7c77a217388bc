package persist

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

var (
	// ErrMoved means that the cursor is no longer where the caller saw it.
	ErrMoved = errors.New("the cursor has moved")
	// ErrMismatch means that an entry does not follow from its stored account.
	ErrMismatch = errors.New("an entry does not follow from the stored account")
	// ErrRefused means that the database will not take what a record holds, however often it is sent.
	ErrRefused = errors.New("the database refuses it")
	// ErrSlow means that a commit ran out of time, which a smaller one may not.
	ErrSlow = errors.New("the commit took too long")

	errNoMonth = errors.New("a month has no partition")
)

// recentTokens is how many tokens the cursor keeps, for other instances to
// confirm their records by.
const recentTokens = 32

// Commit durably stores records that continue from a cursor, all or none, and returns
// the new cursor. After any error but ErrMoved and ErrMismatch they may be stored.
func (db *DB) Commit(ctx context.Context, partition int, from journal.Cursor, records []*journal.Record) (journal.Cursor, error) {
	b := &batch{partition: partition, from: from, to: from, firstAt: records[0].At, least: len(records) == 1, ticks: &db.ticks,
		byAccount: make(map[string]*change, len(records[0].Accounts)), byClaim: map[journal.ClaimID]int{}}
	for _, record := range records {
		if err := b.add(record); err != nil {
			return from, err
		}
	}
	b.to.Recent, b.to.Refusal = b.to.Recent[max(0, len(b.to.Recent)-recentTokens*journal.TokenLength):], ""
	err := db.dialect.commit(ctx, b)
	if errors.Is(err, errNoMonth) {
		// Months are made well ahead, but a journal can be older than all of them.
		if err = db.AddMonths(ctx, time.UnixMilli(b.firstAt), time.UnixMilli(b.to.At)); err != nil {
			return from, fmt.Errorf("%w, and it cannot be added; run hotledger migrate: %w", errNoMonth, err)
		}
		err = db.dialect.commit(ctx, b)
	}
	if err != nil {
		return from, err
	}
	return b.to, nil
}

// batch is the rows of one commit, with each account and claim once.
type batch struct {
	partition int
	from, to  journal.Cursor
	firstAt   int64
	// least says that the commit cannot be made smaller.
	least bool
	ticks *ticks

	runs            []*journal.Run
	stems           []stemRow
	opened, changed []*change
	claims          []*journal.Claim
	events          []Event
	flights         []*endedTransfer
	settings        []pastSetting

	byAccount map[string]*change
	byClaim   map[journal.ClaimID]int
}

// change is an account's last state, and what its first entry started from.
type change struct {
	journal.State
	fromVersion, fromBalance, firstAt int64
}

func (b *batch) add(record *journal.Record) error {
	b.to.Position, b.to.At, b.to.Operations, b.to.Bytes = record.Position, record.At, record.Operations, record.Bytes
	b.to.Recent += record.Token
	index := indexer{batch: b, at: record.At, admitted: map[int64]bool{}, open: map[int64]int{}}
	for _, entries := range record.ByAccount() {
		account := b.changeOf(entries[0])
		for _, e := range entries {
			if e.Version != account.Version+1 || e.Balance != account.Balance+e.Delta {
				return fmt.Errorf("%w: version %d of %q", ErrMismatch, e.Version, e.Account)
			}
			account.Version, account.Balance = e.Version, e.Balance
			b.noteChanges(e)
		}
		run := journal.NewRun(entries)
		b.runs = append(b.runs, &run)
		index.addRun(PlaceOf(&run.Entry), entries)
	}
	for i := range record.Voids {
		// A voided key leads to the run that has its void.
		void := &record.Voids[i]
		account := b.byAccount[void.Account]
		if account == nil {
			return fmt.Errorf("%w: the void of %q on %q", ErrMismatch, void.Key, void.Account)
		}
		index.addRun(Place{record.At, account.Version}, []*journal.Entry{void})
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
	for i := range record.Claims {
		b.addClaim(&record.Claims[i])
		b.noteFlight(&record.Claims[i], record.At)
	}
	for _, event := range record.Events {
		b.events = append(b.events, accountEvent(b.from.Database, record.At, event))
	}
	return nil
}

func (b *batch) changeOf(e *journal.Entry) *change {
	account := b.byAccount[e.Account]
	if account != nil {
		return account
	}
	account = &change{fromVersion: e.Version - 1, fromBalance: e.Balance - e.Delta, firstAt: e.At}
	account.State = journal.State{ID: e.Account, Version: account.fromVersion, Balance: account.fromBalance}
	b.byAccount[e.Account] = account
	if e.Version == 1 {
		b.opened = append(b.opened, account)
	} else {
		b.changed = append(b.changed, account)
	}
	return account
}

func (b *batch) addClaim(claim *journal.Claim) {
	if i, seen := b.byClaim[claim.ClaimID]; seen {
		b.claims[i] = claim
		return
	}
	b.byClaim[claim.ClaimID] = len(b.claims)
	b.claims = append(b.claims, claim)
}

// spans writes the column commits.runs. Account ids need no escaping.
func (b *batch) spans() string {
	text := make([]byte, 0, 32*len(b.byAccount))
	for _, accounts := range [...][]*change{b.opened, b.changed} {
		for _, a := range accounts {
			text = strconv.AppendInt(append(append(append(text, `,["`...), a.ID...), `",`...), a.fromVersion+1, 10)
			text = append(strconv.AppendInt(append(text, ','), a.Version, 10), ']')
		}
	}
	text[0] = '['
	return string(append(text, ']'))
}

// moveCursor is the compare-and-set with which a commit starts.
func (b *batch) moveCursor() (sql string, args []any) {
	return `UPDATE partition_cursors SET sequence = $1, token = $2, at = $3, operations = $4, bytes = $5, recent = $6, refusal = ''
		WHERE partition = $7 AND generation = $8 AND sequence = $9 AND token = $10`,
		[]any{b.to.Sequence, b.to.Token, b.to.At, b.to.Operations, b.to.Bytes, b.to.Recent,
			b.partition, b.from.Generation, b.from.Sequence, b.from.Token}
}
