package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

var errSilent = errors.New("no heartbeat")

// Stream gives the state of each account now, and again whenever it changes.
// It reconnects by itself, and then repeats the present states. It ends when
// the loop does, or with an error: the context's, a refusal, or the last of
// Config.Attempts failures in a row.
func (c *Client) Stream(ctx context.Context, accounts ...string) iter.Seq2[ledger.Account, error] {
	return follow(ctx, c, url.Values{"account": accounts}, decodeBalance)
}

func decodeBalance(e event) (account ledger.Account, known bool, err error) {
	if e.name != "balance" {
		return account, false, nil
	}
	err = json.Unmarshal([]byte(e.data), &account)
	return account, true, err
}

// EligibilityEvent is an account's eligibility, unless it is Ready.
type EligibilityEvent struct {
	ledger.Eligibility
	// Ready says that every account under the prefix has had its event.
	Ready bool
}

// Eligibility tells which of the accounts under a prefix can spend: an event for each, then one that is Ready,
// and then one for each new account, whenever BlockedBy changes, and when Spendable has fallen below half of
// the last one sent. It reconnects and ends as [Client.Stream] does, and after reconnecting starts again with them all.
func (c *Client) Eligibility(ctx context.Context, prefix string) iter.Seq2[EligibilityEvent, error] {
	return c.EligibilityFor(ctx, prefix, 0)
}

// EligibilityFor is [Client.Eligibility] in which an account is blocked if it cannot spend an amount, such as
// the lowest price that can win. A change of Spendable alone sends no event.
func (c *Client) EligibilityFor(ctx context.Context, prefix string, amount int64) iter.Seq2[EligibilityEvent, error] {
	query := url.Values{"prefix": {prefix}}
	setAmount(query, amount)
	return follow(ctx, c, query, decodeEligibility)
}

func decodeEligibility(e event) (decoded EligibilityEvent, known bool, err error) {
	switch e.name {
	case "ready":
		return EligibilityEvent{Ready: true}, true, nil
	case "eligibility":
		err = json.Unmarshal([]byte(e.data), &decoded.Eligibility)
		return decoded, true, err
	default:
		return decoded, false, nil
	}
}

// event is a server-sent event.
type event struct{ name, data string }

// eventDecoder reads an event, and says whether it knows its name. Later releases may add others.
type eventDecoder[T any] func(event) (value T, known bool, err error)

// follow gives those events of a stream that decode knows, over as many connections as it takes.
func follow[T any](ctx context.Context, c *Client, query url.Values, decode eventDecoder[T]) iter.Seq2[T, error] {
	r := get("/v1/stream", query)
	return func(yield func(T, error) bool) {
		for tries := 1; ; tries++ {
			failed := c.listen(ctx, r, func(e event) (more bool, err error) {
				value, known, err := decode(e)
				if !known || err != nil {
					return true, err
				}
				// Only failures in a row count towards the limit.
				tries = 1
				return yield(value, nil), nil
			})
			if failed == nil {
				return
			}
			if failed.transient && tries < c.config.Attempts {
				err := c.pause(ctx, tries, failed.wait)
				if err == nil {
					continue
				}
				failed = failed.interrupted(err)
			}
			yield(*new(T), failed.err)
			return
		}
	}
}

// listen reads one connection until it fails, or until deliver declines more.
func (c *Client) listen(ctx context.Context, r request, deliver func(event) (more bool, err error)) *failure {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.config.Timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	reply, failed := c.open(ctx, r)
	if failed != nil {
		return failed
	}
	defer reply.Body.Close()

	var current event
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		// The time that the caller spends on an event is not the server's silence.
		watchdog.Stop()
		line := lines.Text()
		field, value, _ := strings.Cut(line, ":")
		switch {
		case field == "event":
			current.name = strings.TrimSpace(value)
		case field == "data":
			current.data += value + "\n"
		case line == "":
			more, err := deliver(current)
			if err != nil {
				return &failure{err: fmt.Errorf("reading the stream: %w", err)}
			}
			if !more {
				return nil
			}
			current = event{}
		}
		watchdog.Reset(c.config.Timeout)
	}
	return lost(fmt.Errorf("the stream ended: %w", cmp.Or(context.Cause(ctx), lines.Err(), io.ErrUnexpectedEOF)))
}
