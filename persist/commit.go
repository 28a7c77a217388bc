package persist

import (
	"cmp"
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
func (db *DB) Commit(
	ctx context.Context,
	partition int,
	from journal.Cursor,
	records []*journal.Record,
) (journal.Cursor, error) {
	b := newBatch(partition, from, records)
	b.ticks = &db.ticks
	for _, record := range records {
		if err := b.add(record); err != nil {
			return from, err
		}
	}
	b.to.Recent = b.to.Recent[max(0, len(b.to.Recent)-recentTokens*journal.TokenLength):]
	b.to.Refusal = ""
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

	runs []runRow
	keys []keyRow
	// accounts never grows past its capacity, so that pointers into it hold.
	accounts       []change
	claims         []*journal.Claim
	events         []Event
	endedTransfers []*endedTransfer
	settings       []pastSetting

	byAccount map[string]*change
	byClaim   map[journal.ClaimID]int
	runWriter journal.RunWriter
}

// runRow is a journal.Run that has not copied its last entry.
type runRow struct {
	last          *journal.Entry
	count         int64
	keys, columns string
}

// change is an account's last state, and what its first entry started from.
type change struct {
	journal.State
	fromVersion, fromBalance, firstAt int64
}

func newBatch(partition int, from journal.Cursor, records []*journal.Record) *batch {
	runs, claims := 0, 0
	for _, record := range records {
		runs += len(record.Accounts)
		claims += len(record.Claims)
	}
	return &batch{
		partition: partition,
		from:      from,
		to:        from,
		firstAt:   records[0].At,
		least:     len(records) == 1,
		runs:      make([]runRow, 0, runs),
		keys:      make([]keyRow, 0, runs),
		accounts:  make([]change, 0, runs),
		byAccount: make(map[string]*change, runs),
		byClaim:   make(map[journal.ClaimID]int, claims),
	}
}

func (b *batch) add(record *journal.Record) error {
	b.to.Position = record.Position
	b.to.At = record.At
	b.to.Operations = record.Operations
	b.to.Bytes = record.Bytes
	b.to.Recent += record.Token
	b.to.LockedBefore = max(b.to.LockedBefore, record.LockedBefore)

	runs := record.ByAccount()
	if len(runs) != len(record.Accounts) {
		return fmt.Errorf(
			"%w: %d accounts have entries, and %d a new state",
			ErrMismatch,
			len(runs),
			len(record.Accounts),
		)
	}
	index := indexer{batch: b, at: record.At, admitted: map[int64]bool{}}
	for _, entries := range runs {
		if err := b.addRun(entries); err != nil {
			return err
		}
		index.addRun(PlaceOf(entries[len(entries)-1]), entries)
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
		state.Settings = cmp.Or(state.Settings, account.Settings)
		account.State = state
	}
	for i := range record.Claims {
		b.addClaim(&record.Claims[i])
		b.noteTransit(&record.Claims[i], record.At)
	}
	for _, event := range record.Events {
		b.events = append(b.events, accountEvent(b.from.Database, record.At, event))
	}
	return nil
}

// addRun takes entries of one account, each of which must follow from the one before it.
func (b *batch) addRun(entries []*journal.Entry) error {
	account := b.changeOf(entries[0])
	for _, e := range entries {
		if e.Version != account.Version+1 || e.Balance != account.Balance+e.Delta {
			return fmt.Errorf("%w: version %d of %q", ErrMismatch, e.Version, e.Account)
		}
		account.Version = e.Version
		account.Balance = e.Balance
		b.noteChanges(e)
	}
	run := runRow{last: entries[len(entries)-1], count: int64(len(entries))}
	run.keys, run.columns = b.runWriter.Texts(entries)
	b.runs = append(b.runs, run)
	return nil
}

// changeOf returns the change of an entry's account, which starts just before that entry if it is the first.
func (b *batch) changeOf(e *journal.Entry) *change {
	if account := b.byAccount[e.Account]; account != nil {
		return account
	}
	before := journal.State{ID: e.Account, Version: e.Version - 1, Balance: e.Balance - e.Delta}
	b.accounts = append(b.accounts, change{
		State:       before,
		fromVersion: before.Version,
		fromBalance: before.Balance,
		firstAt:     e.At,
	})
	account := &b.accounts[len(b.accounts)-1]
	b.byAccount[e.Account] = account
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
	if len(b.accounts) == 0 {
		return "[]"
	}
	text := make([]byte, 0, 48*len(b.accounts))
	for i := range b.accounts {
		account := &b.accounts[i]
		text = append(append(text, `,["`...), account.ID...)
		text = strconv.AppendInt(append(text, `",`...), account.fromVersion+1, 10)
		text = strconv.AppendInt(append(text, ','), account.Version, 10)
		text = append(text, ']')
	}
	text[0] = '['
	return string(append(text, ']'))
}

// moveCursor is the compare-and-set with which a commit starts.
func (b *batch) moveCursor() (sql string, args []any) {
	return `UPDATE partition_cursors SET sequence = $1, token = $2, at = $3, operations = $4, bytes = $5, recent = $6, refusal = ''
		WHERE partition = $7 AND generation = $8 AND sequence = $9 AND token = $10`,
		[]any{
			b.to.Sequence,
			b.to.Token,
			b.to.At,
			b.to.Operations,
			b.to.Bytes,
			b.to.Recent,
			b.partition,
			b.from.Generation,
			b.from.Sequence,
			b.from.Token,
		}
}
