package jobs

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	// Standard Webhooks recommends this time-out, and these lengths of a secret in bytes.
	sendTimeout                   = 15 * time.Second
	shortestSecret, longestSecret = 24, 64
	// longestRetryAfter leaves an event a few attempts before it is dropped.
	longestRetryAfter = 24 * time.Hour
)

// Webhooks is one receiver of events, which are signed as Standard Webhooks.
type Webhooks struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

// NewWebhooks checks the receiver's URL and the secrets. A comma separates the old
// secret from the new one during a rotation.
func NewWebhooks(address, secrets string, log *slog.Logger) (*Webhooks, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--webhook-url must be an http:// or https:// URL")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = eventsAtOnce
	w := &Webhooks{url: address, client: &http.Client{
		Transport: transport,
		Timeout:   sendTimeout,
		// Following a redirect would turn the POST into a GET, and count as delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for secret := range strings.SplitSeq(secrets, ",") {
		signer, err := newSigner(secret, log)
		if err != nil {
			return nil, err
		}
		w.signers = append(w.signers, signer)
	}
	return w, nil
}

func newSigner(secret string, log *slog.Logger) (*standardwebhooks.Webhook, error) {
	const makeOne = "echo whsec_$(openssl rand -base64 32)"
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) == 0 {
		return nil, errors.New("--webhook-secret must be whsec_ and then base64, as from: " + makeOne)
	}
	if len(key) < shortestSecret || len(key) > longestSecret {
		log.Warn("a --webhook-secret should have 24 to 64 bytes; rotate to one from: "+makeOne, "bytes", len(key))
	}
	return standardwebhooks.NewWebhookRaw(key)
}

// refusal is an answer other than 2xx.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the receiver answered %d %s", r.status, http.StatusText(r.status))
}

func (w *Webhooks) send(ctx context.Context, e event) error {
	now := time.Now()
	var signatures []string
	for _, signer := range w.signers {
		signature, err := signer.Sign(e.id, now, []byte(e.body))
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, strings.NewReader(e.body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", e.id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", strings.Join(signatures, " "))
	response, err := w.client.Do(request)
	if err != nil {
		// The outer error repeats the URL, which may hold a secret.
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
	if response.StatusCode/100 != 2 {
		wait := retryAfter(response.Header.Get("Retry-After"), time.Now())
		return &refusal{status: response.StatusCode, retryAfter: wait}
	}
	return nil
}

// retryAfter reads a count of seconds or a date. Anything else asks for no wait.
func retryAfter(header string, now time.Time) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return max(0, min(date.Sub(now), longestRetryAfter))
	}
	// A malformed count gives zero, and one that is too large gives the largest.
	seconds, _ := strconv.ParseUint(header, 10, 32)
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}
