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
	return follow(ctx, c, url.Values{"account": accounts}, func(event, data string) (account ledger.Account, known bool, err error) {
		if event == "balance" {
			err = json.Unmarshal([]byte(data), &account)
		}
		return account, event == "balance", err
	})
}

// EligibilityEvent is an account's eligibility, unless it is Ready.
type EligibilityEvent struct {
	ledger.Eligibility
	// Ready says that every account under the prefix has had its event.
	Ready bool
}

// Eligibility tells which of the accounts under a prefix can spend: an event for each, then one that is Ready,
// and then one for each new account and whenever BlockedBy changes. It reconnects and ends as [Client.Stream]
// does, and after reconnecting starts again with them all.
func (c *Client) Eligibility(ctx context.Context, prefix string) iter.Seq2[EligibilityEvent, error] {
	return follow(ctx, c, url.Values{"prefix": {prefix}}, func(event, data string) (e EligibilityEvent, known bool, err error) {
		if e.Ready = event == "ready"; event == "eligibility" {
			err = json.Unmarshal([]byte(data), &e.Eligibility)
		}
		return e, e.Ready || event == "eligibility", err
	})
}

// follow gives those events of a stream that decode knows, over as many connections as it takes.
func follow[T any](ctx context.Context, c *Client, query url.Values, decode func(event, data string) (T, bool, error)) iter.Seq2[T, error] {
	r := get("/v1/stream", query)
	return func(yield func(T, error) bool) {
		for tries := 1; ; tries++ {
			failed := c.listen(ctx, r, func(event, data string) (more bool, err error) {
				value, known, err := decode(event, data)
				if !known || err != nil {
					return true, err
				}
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
func (c *Client) listen(ctx context.Context, r request, deliver func(event, data string) (more bool, err error)) *failure {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.config.Timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	reply, failed := c.open(ctx, r)
	if failed != nil {
		return failed
	}
	defer reply.Body.Close()

	var event, data string
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		// The time that the caller spends on an event is not the server's silence.
		watchdog.Stop()
		switch field, value, _ := strings.Cut(lines.Text(), ":"); {
		case field == "event":
			event = strings.TrimSpace(value)
		case field == "data":
			data += value + "\n"
		case lines.Text() == "":
			if more, err := deliver(event, data); err != nil {
				return &failure{err: fmt.Errorf("reading the stream: %w", err)}
			} else if !more {
				return nil
			}
			event, data = "", ""
		}
		watchdog.Reset(c.config.Timeout)
	}
	return lost(fmt.Errorf("the stream ended: %w", cmp.Or(context.Cause(ctx), lines.Err(), io.ErrUnexpectedEOF)))
}
