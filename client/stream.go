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
	r := get("/v1/stream", url.Values{"account": accounts})
	return func(yield func(ledger.Account, error) bool) {
		for tries := 1; ; tries++ {
			failed := c.listen(ctx, r, func(account ledger.Account) bool {
				tries = 1
				return yield(account, nil)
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
			yield(ledger.Account{}, failed.err)
			return
		}
	}
}

// listen reads one connection until it fails, or until deliver declines more.
func (c *Client) listen(ctx context.Context, r request, deliver func(ledger.Account) bool) *failure {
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
			if event == "balance" {
				var account ledger.Account
				if err := json.Unmarshal([]byte(data), &account); err != nil {
					return &failure{err: fmt.Errorf("reading the stream: %w", err)}
				}
				if !deliver(account) {
					return nil
				}
			}
			event, data = "", ""
		}
		watchdog.Reset(c.config.Timeout)
	}
	return lost(fmt.Errorf("the stream ended: %w", cmp.Or(context.Cause(ctx), lines.Err(), io.ErrUnexpectedEOF)))
}
