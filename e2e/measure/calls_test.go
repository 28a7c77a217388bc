package measure

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// plenty is a balance or a cap that no run uses up.
const plenty = 1_000_000_000_000

// call makes a request, and repeats it at once after a 503 or 504. It does not
// use the client package, whose backoff would be counted as the service's delay.
func (s *stack) call(tb testing.TB, method, path string, body, reply any) {
	tb.Helper()
	s.callWithKey(tb, newKey(), method, path, body, reply)
}

func (s *stack) callWithKey(tb testing.TB, key, method, path string, body, reply any) {
	tb.Helper()
	var encoded []byte
	if body != nil {
		var err error
		encoded, err = json.Marshal(body)
		testbed.Must(tb, err)
	}
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		request, err := http.NewRequestWithContext(tb.Context(), method, s.service.URL+path, bytes.NewReader(encoded))
		testbed.Must(tb, err)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", key)
		response, err := http.DefaultClient.Do(request)
		testbed.Must(tb, err)
		text, err := io.ReadAll(response.Body)
		response.Body.Close()
		testbed.Must(tb, err)
		if response.StatusCode < http.StatusMultipleChoices {
			testbed.Must(tb, json.Unmarshal(text, reply))
			return
		}
		if response.StatusCode < http.StatusServiceUnavailable || time.Since(start) > testbed.Patience {
			tb.Fatalf("%s %s: %s", method, path, text)
		}
	}
}

func newKey() string { return uuid.Must(uuid.NewV7()).String() }

func (s *stack) create(tb testing.TB, account ledger.NewAccount) {
	tb.Helper()
	account.OpeningBalance = plenty
	s.call(tb, http.MethodPost, "/v1/accounts", account, &struct{}{})
}

func (s *stack) account(tb testing.TB, id string) (account ledger.Account) {
	tb.Helper()
	s.call(tb, http.MethodGet, "/v1/accounts/"+id, nil, &account)
	return account
}

func (s *stack) debit(tb testing.TB, id string) (result ledger.Result) {
	tb.Helper()
	s.call(tb, http.MethodPost, "/v1/accounts/"+id+"/debits", ledger.Operation{Amount: 1}, &result)
	return result
}

// hold places n holds of 1, the ith of which lasts for lifetime(i).
func (s *stack) hold(tb testing.TB, id string, n int, lifetime func(i int) time.Duration) {
	tb.Helper()
	holds := make([]ledger.Operation, n)
	for i := range holds {
		holds[i] = ledger.Operation{
			Type:      ledger.Hold,
			Account:   id,
			Key:       newKey(),
			Amount:    1,
			ExpiresIn: ledger.Duration(lifetime(i)),
		}
	}
	for batch := range slices.Chunk(holds, 1000) {
		var reply struct {
			Results []struct{ Error *ledger.Problem }
		}
		s.call(tb, http.MethodPost, "/v1/batch", map[string]any{"operations": batch}, &reply)
		for _, result := range reply.Results {
			if result.Error != nil {
				tb.Fatal(result.Error)
			}
		}
	}
}

func (s *stack) backlog(tb testing.TB) int64 {
	tb.Helper()
	if s.baseline {
		return 0
	}
	var status ledger.Status
	s.call(tb, http.MethodGet, "/v1/status", nil, &status)
	return status.Backlog
}

func (s *stack) drain(tb testing.TB) {
	tb.Helper()
	testbed.Eventually(tb, "the backlog is committed", func() bool { return s.backlog(tb) == 0 })
}

// list reads all pages. The path must have a query already.
func list[T any](tb testing.TB, s *stack, path string) (all []T) {
	tb.Helper()
	for after := ""; ; {
		var page ledger.Page[T]
		s.call(tb, http.MethodGet, path+after, nil, &page)
		all = append(all, page.Data...)
		if page.Next == nil {
			return all
		}
		after = "&after=" + url.QueryEscape(*page.Next)
	}
}

func milliseconds(step func()) float64 {
	start := time.Now()
	step()
	return time.Since(start).Seconds() * 1000
}
