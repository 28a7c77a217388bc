package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/persist"
)

const (
	// retryFor is how long an event stays in the outbox.
	retryFor = 72 * time.Hour
	// sendTimeout bounds one attempt. The event is kept from other instances for
	// a little longer, which is also the delay after a crash.
	sendTimeout  = 10 * time.Second
	eventsAtOnce = 16
)

// Webhooks sends the outbox to one receiver, signed as Standard Webhooks.
type Webhooks struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

// NewWebhooks checks the receiver's URL and the secret.
func NewWebhooks(address, secret string) (*Webhooks, error) {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--webhook-url must be an http:// or https:// URL")
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil || strings.TrimPrefix(secret, "whsec_") == "" {
		return nil, errors.New("--webhook-secret must be whsec_ and then base64, as from: echo whsec_$(openssl rand -base64 32)")
	}
	// Following a redirect would turn the POST into a GET, and count as delivery.
	client := &http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Webhooks{url: address, signer: signer, client: client}, nil
}

// Step makes one attempt at every event that is due.
func (w *Webhooks) Step(ctx context.Context, e *engine.Engine, db *persist.DB) error {
	for {
		if count, err := w.sendSome(ctx, e, db); count < eventsAtOnce || err != nil {
			return err
		}
	}
}

func (w *Webhooks) sendSome(ctx context.Context, e *engine.Engine, db *persist.DB) (int, error) {
	bounded, cancel := context.WithTimeout(ctx, sendTimeout+callTimeout)
	defer cancel()
	events, err := db.TakeEvents(bounded, e.Now(), e.Now().Add(sendTimeout+callTimeout), eventsAtOnce)
	var sends errgroup.Group
	for _, event := range events {
		sends.Go(func() error {
			failure := w.send(bounded, event)
			// What became of the event is worth storing even while shutting down.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
			defer cancel()
			if failure == nil {
				return db.DropEvent(ctx, event.ID)
			}
			e.Log.Warn("a webhook was not delivered", "event", event.ID, "attempt", event.Attempts, "error", failure.Error())
			return db.PostponeEvent(ctx, event.ID, e.Now().Add(backoff(event.Attempts)))
		})
	}
	return len(events), errors.Join(err, sends.Wait())
}

// backoff doubles from a second to an hour.
func backoff(attempts int) time.Duration { return min(time.Hour, time.Second<<min(attempts-1, 12)) }

func (w *Webhooks) send(ctx context.Context, event persist.Event) error {
	now := time.Now()
	signature, err := w.signer.Sign(event.ID, now, []byte(event.Body))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, strings.NewReader(event.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", event.ID)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)
	response, err := w.client.Do(request)
	if err != nil {
		// The outer error repeats the URL, which may hold a secret.
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %s", response.Status)
	}
	return nil
}

// dropOldEvents keeps the outbox bounded, whether or not there is a receiver.
func dropOldEvents(ctx context.Context, e *engine.Engine, db *persist.DB, expected bool) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	dropped, err := db.DropEventsBefore(ctx, e.Now().Add(-retryFor))
	if dropped > 0 && expected {
		e.Log.Error("giving up on webhooks after 72 hours", "events", dropped)
	}
	return err
}
