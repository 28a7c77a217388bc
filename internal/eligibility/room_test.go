package eligibility

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/testbed"
)

// numbered is a ledger that has so many accounts under each of some prefixes.
type numbered struct {
	Accounts
	counts map[string]int
}

func (n numbered) IDs(_ context.Context, prefix string, limit int) (ids []string, err error) {
	for i := range min(limit, n.counts[prefix]) {
		ids = append(ids, fmt.Sprint(prefix, i))
	}
	return ids, nil
}

func TestNoCallerKeepsTheOthersFromWatching(t *testing.T) {
	watcher := New(nil, numbered{counts: map[string]int{"large~": maxWatched, "small~": 10, "one~": 1}})
	list := newWatchlist(watcher)
	join := func(caller, prefix string) *subscriber {
		s := newSubscriber(caller, access.Everything.Under(prefix), 0)
		watcher.subscribers = append(watcher.subscribers, s)
		testbed.Must(t, list.listAccountsOf(t.Context(), s))
		return s
	}
	want := func(what string, s *subscriber, failure error) {
		t.Helper()
		if _, err := s.take(); !errors.Is(err, failure) {
			t.Errorf("%s: got %v, want %v", what, err, failure)
		}
	}

	large := join("large", "large~")
	want("a caller that is alone", large, nil)
	want("its own next stream", join("large", "one~"), errTooMany)
	small := join("small", "small~")
	want("another caller", small, nil)
	want("the caller that had all the room", large, errTooMany)
	want("that caller when it comes back", join("large", "large~"), errTooMany)
	want("the other caller after that", small, nil)
	if len(list.accounts) != 10 {
		t.Errorf("the list has %d accounts", len(list.accounts))
	}
}
