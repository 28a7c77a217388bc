package client

import (
	"context"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Lock says how far the past is locked.
func (c *Client) Lock(ctx context.Context) (*ledger.Lock, error) {
	return read[ledger.Lock](ctx, c, get("/v1/lock", nil))
}

// SetLock closes the past. From then on, an operation that is dated before that time fails with
// ledger.PeriodLocked. After any error but a refusal, call it again.
func (c *Client) SetLock(ctx context.Context, before time.Time) (*ledger.Lock, error) {
	asked := ledger.NewLock{Before: before}
	if problem := asked.Check(); problem != nil {
		return nil, problem
	}
	return read[ledger.Lock](ctx, c, request{method: http.MethodPut, path: "/v1/lock", body: encode(asked)})
}
