package reads

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// No index leads from an operation to the entries that refer to it, because it would slow every
// write. So they are searched for, from the operation's time on. On a busy account that takes
// several replies, and the bookmark of each carries the sums so far.

// followUpSums are what the entries that refer to an operation add up to.
type followUpSums struct{ Captured, Refunded, Revoked, Lapsed int64 }

// searchProgress is what a search must know to go on.
type searchProgress struct {
	// After is the bookmark of the last entry that was examined.
	After string
	// Until fixes the end, since a busy account can grow as fast as it is read.
	Until time.Time
	Sums  followUpSums
}

// followUpSearch finds the entries that followed from one operation.
type followUpSearch struct {
	reader  *Reader
	account stored
	op      *ledger.Result
	limit   int
	budget  *history.Budget

	progress searchProgress
	entries  []ledger.Entry
	finished bool
}

func (r *Reader) startSearch(
	ctx context.Context, op *ledger.Result, query ledger.OperationQuery,
) (*followUpSearch, error) {
	account, err := r.readStored(ctx, op.Account)
	if err != nil {
		return nil, err
	}
	search := &followUpSearch{
		reader:  r,
		account: account,
		op:      op,
		limit:   query.Limit,
		budget:  history.NewBudget(query.Limit),
		entries: []ledger.Entry{},
	}
	if query.After == "" {
		return search, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(query.After)
	if err != nil || json.Unmarshal(text, &search.progress) != nil {
		return nil, errBadBookmark
	}
	return search, nil
}

// next returns the bookmark with which the search goes on, or nil if it has finished.
func (s *followUpSearch) next() *string {
	if s.finished {
		return nil
	}
	// Numbers, a text and a time of this century always encode.
	text, _ := json.Marshal(s.progress)
	return new(base64.RawURLEncoding.EncodeToString(text))
}

// run searches until it has found all, has filled the reply, or has taken its time.
func (s *followUpSearch) run(ctx context.Context, claim *journal.Claim) error {
	after, err := parseEntryMark(s.progress.After)
	if err != nil {
		return err
	}
	query := ledger.HistoryQuery{Account: s.op.Account, From: s.op.At, To: s.progress.Until}
	query.Limit = ledger.MaxPage

	began := time.Now()
	for !s.hasFoundAll(claim) {
		if time.Since(began) > searchTime {
			return s.pause(ctx, after)
		}
		page, err := s.reader.readEntries(ctx, s.account, query, after)
		if err != nil {
			return err
		}
		following, err := s.pick(ctx, page.entries)
		if err != nil {
			return err
		}
		for _, i := range following {
			if len(s.entries) == s.limit || !s.budget.TakeEntry(&page.entries[i]) {
				return s.pause(ctx, after)
			}
			s.add(page.entries[i])
			after = page.marks[i]
		}
		if !page.more {
			break
		}
		after = page.end
	}
	s.finished = true
	return nil
}

// pause notes where the search has got to, and the first time also where it is to end.
func (s *followUpSearch) pause(ctx context.Context, after entryMark) error {
	if after.Version > 0 {
		s.progress.After = *after.bookmark()
	}
	if !s.progress.Until.IsZero() {
		return nil
	}
	live, err := s.reader.Account(ctx, s.op.Account)
	if err == nil {
		s.progress.Until = live.UpdatedAt.Add(time.Millisecond)
	}
	return err
}

// hasFoundAll spares the rest of the search where the operation's claim shows that it would find nothing.
func (s *followUpSearch) hasFoundAll(claim *journal.Claim) bool {
	switch {
	case s.op.Type == ledger.Hold:
		return false
	case s.op.Type == ledger.Credit:
		// A credit has a claim only if it is a grant, or has been revoked.
		return claim == nil
	case isRefundable(s.op.Type):
		return claim == nil || s.progress.Sums.Refunded >= claim.Amount-claim.Remaining
	default:
		return true
	}
}

// followers has the types of entry that can refer to each type of operation. Those that can be
// refunded are left out, and have only refunds.
var followers = map[ledger.Type][]ledger.Type{
	ledger.Hold:   {ledger.Capture, ledger.Renewal, ledger.Release, ledger.Expiry},
	ledger.Credit: {ledger.Activation, ledger.Revocation, ledger.Lapse},
}

// pick returns the places of those among some entries that followed from the operation.
func (s *followUpSearch) pick(ctx context.Context, entries []ledger.Entry) (places []int, err error) {
	refundable, err := s.refundableKeys(ctx, entries)
	for i := range entries {
		entry := &entries[i]
		// The copy of a budget's entry refers to a key of that budget.
		if entry.Copy {
			continue
		}
		refers := entry.Ref == s.op.Key && slices.Contains(followers[s.op.Type], entry.Type)
		if refers || entry.Type == ledger.Refund && refundable[entry.Ref] {
			places = append(places, i)
		}
	}
	return places, err
}

// refundableKeys returns the keys whose refunds count for the operation. For a hold, they are those
// of its captures and renewals that some of the entries refund.
func (s *followUpSearch) refundableKeys(ctx context.Context, entries []ledger.Entry) (map[string]bool, error) {
	keys := map[string]bool{s.op.Key: isRefundable(s.op.Type)}
	var refunded journal.Wanted
	for i := range entries {
		if entry := &entries[i]; s.op.Type == ledger.Hold && entry.Type == ledger.Refund && !entry.Copy {
			refunded.Keys = append(refunded.Keys, journal.KeyID{Account: s.op.Account, Key: entry.Ref})
		}
	}
	if len(refunded.Keys) == 0 {
		return keys, nil
	}
	found, err := s.reader.db.Read(ctx, 0, refunded)
	for id, original := range found.Keys {
		keys[id.Key] = original != nil && original.Ref == s.op.Key
	}
	return keys, err
}

func (s *followUpSearch) add(entry ledger.Entry) {
	s.entries = append(s.entries, entry)
	sums := &s.progress.Sums
	switch {
	case entry.Type == ledger.Refund:
		sums.Refunded += entry.Delta
	case entry.Type == ledger.Revocation:
		sums.Revoked += entry.Amount
	case entry.Type == ledger.Lapse:
		sums.Lapsed += entry.Amount
	case s.op.Type == ledger.Hold:
		// What an expiry has charged can be given back by a later entry, so the deltas are what counts.
		sums.Captured -= entry.Delta
	}
}
