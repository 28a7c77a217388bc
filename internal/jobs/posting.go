package jobs

import (
	"context"
	"errors"
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// source is a committed account that has something to post, now or later.
type source struct {
	id      string
	posting *ledger.Posting
	// counters say how far the account has posted.
	counters journal.Counters
	// due is the last time at which its posting fell due. The entries before it are to be posted.
	due int64
	// complete says that the account has a committed entry from after the due time, so that no
	// entry from before it can still come.
	complete bool
}

// post moves what is due, and reports whether there was anything.
func (s *source) post(ctx context.Context, l Ledger) (found bool, err error) {
	if s.posting.Mode == ledger.PostSummary {
		found, err = s.postSummary(ctx, l)
	} else {
		found, err = s.postEach(ctx, l)
	}
	if errors.Is(err, journal.Outdated) {
		// Another instance got there first.
		return true, nil
	}
	if errors.Is(err, ledger.InsufficientFunds) || errors.Is(err, ledger.AccountFrozen) {
		// A shard never goes below zero, so its posting waits for a commit that lets its account pay.
		return true, nil
	}
	return found, err
}

// postSummary posts the net of all the entries that are due as one.
func (s *source) postSummary(ctx context.Context, l Ledger) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	posted := s.counters.PostedVersion
	last, err := l.DB.LastFigures(ctx, s.id, s.due)
	if last == nil || last.Version <= posted {
		return false, err
	}
	if last.Version < s.counters.PostingEntry {
		// The balance gives the net only once the account's last posting has been taken from it.
		return false, nil
	}
	net := last.Balance - s.counters.PostingBase
	if net == 0 && s.counters.MovedVersion > last.Version {
		// A net of zero waits to be posted with the money that has moved since.
		return false, nil
	}
	covered := span{posted: posted, first: posted + 1, last: last}
	return true, runPostings(ctx, l.Writer, []journal.Command{s.command(covered, net)})
}

// postEach posts each due entry that moved money by itself.
func (s *source) postEach(ctx context.Context, l Ledger) (found bool, err error) {
	posted := s.counters.PostedVersion
	after := persist.Place{At: s.counters.PostedAt, Version: posted}
	err = l.inPages(ctx, func(ctx context.Context) (bool, error) {
		entries, err := l.DB.Entries(ctx, s.id, after, persist.Place{At: s.due}, false, pageSize)
		if err != nil || len(entries) == 0 {
			return false, err
		}
		after = persist.PlaceOf(&entries[len(entries)-1])

		var commands []journal.Command
		for i := range entries {
			entry := &entries[i]
			if entry.Delta == 0 || journal.IsPostingOf(s.id, entry.Shown()) {
				continue
			}
			covered := span{posted: posted, first: entry.Version, last: entry}
			command := s.command(covered, entry.Delta).Like(entry)
			command.Ref = entry.Shown()
			command.Actor = ""
			commands = append(commands, command)
			posted = entry.Version
			found = true
		}
		return len(entries) == pageSize, runPostings(ctx, l.Writer, commands)
	})
	return found, err
}

// span is the entries that one posting covers.
type span struct {
	// posted is how far the account must have posted for this posting to apply.
	posted int64
	// first is the version of the first entry.
	first int64
	last  *journal.Entry
}

// command makes one posting. Its key follows from where it starts and its fingerprint from where
// it ends, so another instance's posting of the same entries is a replay.
func (s *source) command(covered span, amount int64) journal.Command {
	op := ledger.Operation{
		Type:    ledger.Posted,
		Account: s.id,
		Key:     journal.PostingKey(s.id, covered.posted),
		To:      s.posting.To,
		Amount:  amount,
	}
	command := journal.OwnCommand(op, &journal.Extra{
		After:       covered.posted,
		FromVersion: covered.first,
		ToVersion:   covered.last.Version,
		ToAt:        covered.last.At,
		OccurredAt:  s.due - 1,
	})
	command.Fingerprint = journal.Base36(uint64(covered.last.Version))
	return command
}

// runPostings returns the first refusal, which is journal.Outdated if others have posted first.
func runPostings(ctx context.Context, writer Writer, commands []journal.Command) error {
	for i, verdict := range writer.Run(ctx, commands) {
		if verdict.Problem == nil {
			continue
		}
		if verdict.Problem.Code == ledger.KeyReused {
			return journal.Outdated
		}
		return fmt.Errorf("posting of %q: %w", commands[i].Account, verdict.Problem)
	}
	return nil
}
