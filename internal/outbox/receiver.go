package outbox

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// Standard Webhooks recommends this time-out, and these lengths of a secret in bytes.
	sendTimeout                   = 15 * time.Second
	shortestSecret, longestSecret = 24, 64
	// longestRetryAfter leaves an event a few attempts before it is given up.
	longestRetryAfter = 24 * time.Hour
)

// Receiver is one URL that gets events, which are signed as Standard Webhooks.
type Receiver struct {
	// Name is the URL's host and a hash of the whole. The rest of a URL may hold a secret, so only this is shown.
	Name string
	url  string
	// types are those of the events that it wants. With none, it wants all.
	types   []string
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

// NewReceivers checks the receivers' URLs, and the secrets that sign for all of them. A comma
// separates the old secret from the new one during a rotation.
func NewReceivers(addresses []string, secrets string, log *slog.Logger) ([]*Receiver, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	var signers []*standardwebhooks.Webhook
	for secret := range strings.SplitSeq(secrets, ",") {
		signer, err := newSigner(secret, log)
		if err != nil {
			return nil, err
		}
		signers = append(signers, signer)
	}
	var receivers []*Receiver
	for i, address := range addresses {
		receiver, err := newReceiver(address, signers)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(receivers, func(other *Receiver) bool { return other.Name == receiver.Name }) {
			return nil, errors.New("a --webhook-url is given twice; give it once, with all its types")
		}
		log.Info("events go to a receiver", "receiver", receiver.Name, "webhook_url", i+1, "types", receiver.types)
		receivers = append(receivers, receiver)
	}
	return receivers, nil
}

// newReceiver reads a URL, which may end in "#types=" and types of event with commas between.
func newReceiver(address string, signers []*standardwebhooks.Webhook) (*Receiver, error) {
	address, fragment, hasFragment := strings.Cut(address, "#")
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--webhook-url must be an http:// or https:// URL")
	}
	var types []string
	if hasFragment {
		types, err = parseTypes(fragment)
		if err != nil {
			return nil, err
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = eventsAtOnce
	digest := sha256.Sum256([]byte(address))
	return &Receiver{
		Name:    fmt.Sprintf("%s/%x", parsed.Host, digest[:4]),
		url:     address,
		types:   types,
		signers: signers,
		client: &http.Client{
			Transport: transport,
			Timeout:   sendTimeout,
			// Following a redirect would turn the POST into a GET, and count as delivery.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func parseTypes(fragment string) ([]string, error) {
	known := slices.Sorted(maps.Keys(ledger.EventData()))
	list, isList := strings.CutPrefix(fragment, "types=")
	types := strings.Split(list, ",")
	if !isList || slices.ContainsFunc(types, func(t string) bool { return !slices.Contains(known, t) }) {
		return nil, fmt.Errorf("a --webhook-url may end in #types= and some of %s, not in %.60q",
			strings.Join(known, ","), "#"+fragment)
	}
	return types, nil
}

func (r *Receiver) wants(eventType string) bool {
	return r.types == nil || slices.Contains(r.types, eventType)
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

func (r *Receiver) send(ctx context.Context, d delivery) error {
	now := time.Now()
	var signatures []string
	for _, signer := range r.signers {
		signature, err := signer.Sign(d.id, now, []byte(d.body))
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, strings.NewReader(d.body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", d.id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", strings.Join(signatures, " "))
	response, err := r.client.Do(request)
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
