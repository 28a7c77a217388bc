package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// batchReply is what the generator reads of the reply to a batch.
type batchReply struct {
	Results []struct{ Error *ledger.Problem }
}

// call makes a request that is not part of the load, and decodes its reply.
func (c *conn) call(method, path string, body []byte, reply any) error {
	if err := c.connect(); err != nil {
		return fmt.Errorf("cannot reach the service: %w", err)
	}
	request := finish(c.begin(nil, method, path), body)
	status, err := c.exchange(request)
	if err != nil {
		return fmt.Errorf("%s: %w", c.address, err)
	}
	if status != http.StatusOK {
		return c.refusal(status)
	}
	if json.Unmarshal(c.body, reply) != nil {
		return c.refusal(status)
	}
	return nil
}

// refusal describes the last reply, which was not a success.
func (c *conn) refusal(status int) error {
	var problem ledger.Problem
	if json.Unmarshal(c.body, &problem) != nil || problem.Code == "" {
		return fmt.Errorf("%s does not answer as hotledger does: status %d, %.80q", c.address, status, c.body)
	}
	return &problem
}

// read gives the figures of an account.
func (c *conn) read(ctx context.Context, id string) (figures, error) {
	var reply figures
	err := retry(ctx, func() error { return c.call(http.MethodGet, "/v1/accounts/"+id, nil, &reply) })
	if err != nil {
		return figures{}, fmt.Errorf("reading account %s: %w", id, err)
	}
	return reply, nil
}

// retry repeats an attempt for as long as the service asks for that.
func retry(ctx context.Context, attempt func() error) error {
	for began := time.Now(); ; time.Sleep(resendDelay) {
		err := attempt()
		again := errors.Is(err, ledger.Unavailable) || errors.Is(err, ledger.OutcomeUnknown)
		if !again || ctx.Err() != nil || time.Since(began) > patience {
			return err
		}
	}
}
