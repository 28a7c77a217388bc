package client_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestRetriesKeepTheKeyAndTheDoubt(t *testing.T) {
	unknown := refusal(ledger.OutcomeUnknown)
	unavailable := refusal(ledger.Unavailable)
	for _, story := range []struct {
		name     string
		replies  []reply
		want     error
		attempts int
	}{
		{"success ends a doubt", []reply{unknown, dropped, applied}, nil, 3},
		{"a refusal is not retried", []reply{refusal(ledger.InsufficientFunds)}, ledger.InsufficientFunds, 1},
		{"503 leaves no doubt", []reply{unavailable}, ledger.Unavailable, 3},
		{"a refusal after 503 stands", []reply{unavailable, refusal(ledger.CapExceeded)}, ledger.CapExceeded, 2},
		{"503 after 504", []reply{unknown, unavailable}, ledger.OutcomeUnknown, 3},
		{"a refusal after 504", []reply{unknown, refusal(ledger.InsufficientFunds)}, ledger.OutcomeUnknown, 2},
		{"a refusal after a reused connection broke",
			[]reply{unavailable, dropped, refusal(ledger.AccountFrozen)}, ledger.OutcomeUnknown, 3},
		{"a proxy's 503", []reply{plain(503, "no upstream"), unavailable}, ledger.OutcomeUnknown, 3},
		{"half a reply", []reply{plain(201, `{"key":`)}, ledger.OutcomeUnknown, 3},
		{"another server's 200", []reply{plain(200, `{}`)}, ledger.OutcomeUnknown, 3},
		{"a void ends a doubt", []reply{unknown, refusal(ledger.KeyVoided)}, ledger.KeyVoided, 2},
	} {
		t.Run(story.name, func(t *testing.T) {
			c, s := scripted(t, client.Config{Attempts: 3}, story.replies...)
			_, err := c.Debit(t.Context(), "acme", 5)
			requests := s.requests()
			if !errors.Is(err, story.want) || len(requests) != story.attempts {
				t.Fatalf("got %v after %d attempts, want %v after %d", err, len(requests), story.want, story.attempts)
			}
			key := requests[0].key()
			if id, err := uuid.Parse(key); err != nil || id.Version() != 7 {
				t.Errorf("key %q is not a UUIDv7", key)
			}
			for _, r := range requests {
				if r.key() != key || r.body != `{"amount":5}` {
					t.Errorf("sent %s under %q; the first key was %q", r.body, r.key(), key)
				}
			}
			doubt, inDoubt := errors.AsType[*client.DoubtError](err)
			if inDoubt != errors.Is(story.want, ledger.OutcomeUnknown) {
				t.Fatalf("doubt is %t for %v", inDoubt, err)
			}
			if inDoubt &&
				(doubt.Key != key || !strings.Contains(err.Error(), key) ||
					errors.Is(err, ledger.InsufficientFunds) || errors.Is(err, ledger.Unavailable)) {
				t.Errorf("%v must give the key, and must not pass for a refusal", err)
			}
		})
	}
}

func TestARefusedConnectionLeavesNoDoubt(t *testing.T) {
	c := connect(t, "http://"+testbed.FreeAddr(t), client.Config{Attempts: 2})
	if _, err := c.Debit(t.Context(), "acme", 5); err == nil || errors.Is(err, ledger.OutcomeUnknown) {
		t.Fatalf("got %v", err)
	}
}

func TestARedirectIsNotSuccess(t *testing.T) {
	c, s := scripted(
		t,
		client.Config{},
		withHeader("Location", "/elsewhere", plain(http.StatusFound, "")),
		plain(200, "{}"),
	)
	_, err := c.CreateAccount(t.Context(), ledger.NewAccount{ID: "acme"})
	if err == nil || len(s.requests()) != 1 {
		t.Fatalf("got %v after %d requests", err, len(s.requests()))
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	c, s := scripted(t, client.Config{}, withHeader("Retry-After", "1", refusal(ledger.Unavailable)), applied)
	if _, err := c.Debit(t.Context(), "acme", 5); err != nil {
		t.Fatal(err)
	}
	if r := s.requests(); r[1].at.Sub(r[0].at) < time.Second {
		t.Fatalf("retried after %s", r[1].at.Sub(r[0].at))
	}
}

func TestAPausePastTheDeadlineIsNotBegun(t *testing.T) {
	c, _ := scripted(t, client.Config{}, withHeader("Retry-After", "3600", refusal(ledger.RateLimited)))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := c.Debit(ctx, "acme", 5)
	if !errors.Is(err, ledger.RateLimited) || !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		t.Fatalf("got %v, with the context at %v", err, ctx.Err())
	}
}

func TestCancellingIsADoubtOnlyOnceSent(t *testing.T) {
	for _, merge := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		returned := make(chan struct{})
		c, s := scripted(t, client.Config{Merge: merge}, func(http.ResponseWriter, seen) { cancel(); <-returned })
		_, during := c.Debit(ctx, "acme", 5)
		close(returned)
		if !errors.Is(during, context.Canceled) || !errors.Is(during, ledger.OutcomeUnknown) {
			t.Errorf("merge %t: cancelled in flight: %v", merge, during)
		}
		_, before := c.Debit(ctx, "acme", 5)
		if !errors.Is(before, context.Canceled) || errors.Is(before, ledger.OutcomeUnknown) || len(s.requests()) != 1 {
			t.Errorf("merge %t: cancelled beforehand: %v", merge, before)
		}
	}
}

func TestAFailedResolveNamesTheOriginalKey(t *testing.T) {
	c, _ := scripted(t, client.Config{Attempts: 2}, refusal(ledger.OutcomeUnknown))
	_, err := c.Resolve(t.Context(), "acme", "pay-1")
	if doubt, ok := errors.AsType[*client.DoubtError](err); !ok || doubt.Key != "pay-1" {
		t.Fatalf("got %v", err)
	}
}

func TestBadInputIsNotSent(t *testing.T) {
	c, s := scripted(t, client.Config{}, applied)
	ctx := t.Context()
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"a refund of zero":    second(c.Refund(ctx, "acme", "d1", 0)),
		"a capture of zero":   second(c.Capture(ctx, "acme", "h1", 0)),
		"a padded key":        second(c.Debit(ctx, "acme", 1, client.Key("k "))),
		"a path for an id":    second(c.Debit(ctx, "a/../b", 1)),
		"invalid UTF-8":       second(c.Debit(ctx, "acme", 1, client.Metadata(ledger.Metadata{"a": "\xff"}))),
		"an empty id":         second(c.Account(ctx, "")),
		"an unknown setting":  second(c.Change(ctx, "acme", ledger.Settings{}, "balance")),
		"a change of nothing": second(c.Change(ctx, "acme", ledger.Settings{Overdraft: 1})),
	} {
		if !errors.Is(err, ledger.InvalidRequest) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if sent := s.requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
	_, err := client.New("user:secret@localhost:8080", client.Config{})
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a URL with no scheme gave %v", err)
	}
}
