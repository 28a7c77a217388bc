package sdk

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hotledger/hotledger/internal/testbed"
)

var oldSecret, secret = "whsec_" + strings.Repeat("b2xk", 8), "whsec_" + strings.Repeat("bmV3", 8)

type webhook struct {
	Body    string            `json:"body"`
	Headers map[string]string `json:"headers"`
	Secret  string            `json:"secret"`
}

type receiver struct {
	*httptest.Server
	received chan webhook
}

func newReceiver(t *testing.T) *receiver {
	received := make(chan webhook, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		hook := webhook{string(body), map[string]string{}, secret}
		for name := range r.Header {
			hook.Headers[name] = r.Header.Get(name)
		}
		received <- hook
	}))
	t.Cleanup(server.Close)
	return &receiver{server, received}
}

func signed(body string, at time.Time) webhook {
	signature := testbed.MustGet(testbed.MustGet(standardwebhooks.NewWebhook(secret)).Sign("evt", at, []byte(body)))
	return webhook{
		body,
		map[string]string{
			"webhook-id":        "evt",
			"webhook-timestamp": strconv.FormatInt(at.Unix(), 10),
			"webhook-signature": signature,
		},
		secret,
	}
}

func webhooksAreVerified(s *story) {
	s.call(`change_account "$" {"low_available": {"amount": 500}}`).is("{}")
	s.call(`debit "$" {"amount": 600}`).is("{}")
	var hook webhook
	for !strings.Contains(hook.Body, "available.low") {
		select {
		case hook = <-s.webhooks.received:
		case <-time.After(testbed.Patience):
			s.Fatal("no webhook came")
		}
	}
	for _, either := range []string{oldSecret, secret} {
		s.do("verify", webhook{hook.Body, hook.Headers, either}).
			is(`{"type": "available.low", "account": "$", "data": {"available": 400}}`)
	}
	s.do("verify", signed(`{"id": "evt", "type": "not.yet", "at": "2026-01-05T09:30:00Z", "data": {"名": 1}}`, time.Now())).
		is(`{"type": "not.yet", "data": {"名": 1}}`)

	forged := []webhook{
		{strings.Replace(hook.Body, "400", "900", 1), hook.Headers, secret},
		{hook.Body, hook.Headers, "whsec_" + strings.Repeat("YmFk", 8)},
		{hook.Body, map[string]string{}, secret},
		signed(hook.Body, time.Now().Add(-10*time.Minute)),
		signed(hook.Body, time.Now().Add(10*time.Minute)),
	}
	for _, name := range []string{"Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"} {
		headers := maps.Clone(hook.Headers)
		headers[name] = "é"
		forged = append(forged, webhook{hook.Body, headers, secret})
	}
	for _, hook := range forged {
		s.do("verify", hook).is(`{"error": "webhook"}`)
	}
}
