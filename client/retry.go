package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const maxBackoff = 2 * time.Second

// DoubtError says that a write may or may not have been applied. Send it again
// under the same key, or end the doubt with [Client.Resolve].
//
// It matches ledger.OutcomeUnknown, and the context's error if that ended the
// call. It never matches a refusal: a retry can be refused while the first
// attempt is still on its way.
type DoubtError struct {
	// Account and Key name the operation, or the first of an atomic batch. Key
	// is empty for the creation or change of an account.
	Account, Key string
	// Last is how the last attempt failed.
	Last error
}

func (e *DoubtError) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("the request about account %q may have been applied; send it again (last failure: %v)",
			e.Account, e.Last)
	}
	return fmt.Sprintf("key %q may have been applied to account %q; resend or void it (last failure: %v)",
		e.Key, e.Account, e.Last)
}

// Is reports whether target is ledger.OutcomeUnknown, or matches the last failure and is not a
// refusal's code.
func (e *DoubtError) Is(target error) bool {
	if code, ok := target.(ledger.Code); ok {
		return code == ledger.OutcomeUnknown
	}
	return errors.Is(e.Last, target)
}

// failure is how an attempt went wrong.
type failure struct {
	err error
	// transient says that another attempt may fare better, but not before wait.
	transient bool
	wait      time.Duration
	// doubt says that this attempt, or one before it, may have been applied.
	doubt bool
}

// lost is the failure of an attempt whose reply did not arrive.
func lost(err error) *failure { return &failure{err: err, transient: true, doubt: true} }

func refused(problem *ledger.Problem) *failure {
	failed := &failure{err: problem}
	switch {
	case problem.Code == ledger.RateLimited:
		// An item of a batch has no Retry-After, and limits count by the second.
		failed.transient = true
		failed.wait = time.Second
	case problem.Code == ledger.Unavailable, problem.Status == http.StatusRequestTimeout:
		failed.transient = true
	case problem.Status >= http.StatusInternalServerError:
		failed.transient = true
		failed.doubt = true
	}
	return failed
}

// after carries over the doubt of the attempt before, if any.
func (f failure) after(earlier *failure) *failure {
	f.doubt = f.doubt || (earlier != nil && earlier.doubt)
	return &f
}

// writeError is the error of a write that ends with this failure.
func (f *failure) writeError(about subject) error {
	// These rest on a committed row that rules the request out for ever, and so end a doubt.
	final := errors.Is(f.err, ledger.KeyVoided) || errors.Is(f.err, ledger.KeyReused) ||
		errors.Is(f.err, ledger.AlreadyApplied) || errors.Is(f.err, ledger.AccountExists)
	if f.doubt && !final {
		return &DoubtError{Account: about.account, Key: about.key, Last: f.err}
	}
	return f.err
}

// interrupted adds the context's error to a failure that was waiting for a retry.
func (f failure) interrupted(err error) *failure {
	if !errors.Is(f.err, err) {
		f.err = fmt.Errorf("%w before the next attempt, after: %w", err, f.err)
	}
	return &f
}

// retry returns the first success, or else the last failure.
func retry[T any](ctx context.Context, c *Client, attempt func() (T, *failure)) (T, *failure) {
	var last *failure
	for tries := 1; ; tries++ {
		value, failed := attempt()
		if failed == nil {
			return value, nil
		}
		last = failed.after(last)
		if !last.transient || tries >= c.config.Attempts {
			return value, last
		}
		if err := c.pause(ctx, tries, last.wait); err != nil {
			return value, last.interrupted(err)
		}
	}
}

// write retries a request that changes something, and returns its refusal or its doubt as the error.
func write[T any](ctx context.Context, c *Client, about subject, attempt func() (T, *failure)) (T, error) {
	value, failed := retry(ctx, c, attempt)
	if failed != nil {
		return value, failed.writeError(about)
	}
	return value, nil
}

// pause waits before a retry. It gives up at once if the context would end first.
func (c *Client) pause(ctx context.Context, tries int, least time.Duration) error {
	backoff := min(min(c.config.Backoff, maxBackoff)<<min(tries-1, 30), maxBackoff)
	// Jitter keeps the callers of one outage from all coming back together.
	wait := max(least, backoff/2) + rand.N(backoff/2+1)
	if deadline, ok := ctx.Deadline(); ok && ctx.Err() == nil && time.Until(deadline) < wait {
		return context.DeadlineExceeded
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
