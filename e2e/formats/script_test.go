package formats

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// exchange is one line of a script.
type exchange struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Key    string          `json:"key,omitempty"`
	Body   json.RawMessage `json:"body,omitempty"`

	Status   int  `json:"status"`
	Replayed bool `json:"replayed,omitempty"`
	// Reply is the least that the reply holds: a later release may add fields.
	Reply json.RawMessage `json:"reply"`
}

// send returns the exchange with the answer that a server gives.
func (e exchange) send(t *testing.T, url string) exchange {
	t.Helper()
	request, err := http.NewRequest(e.Method, url+e.Path, bytes.NewReader(e.Body))
	testbed.Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Idempotency-Key", e.Key)
	}
	response, err := http.DefaultClient.Do(request)
	testbed.Must(t, err)
	defer response.Body.Close()
	e.Reply, err = io.ReadAll(response.Body)
	testbed.Must(t, err)
	e.Status, e.Replayed = response.StatusCode, e.Key != "" && response.Header.Get("Idempotent-Replayed") == "true"
	return e
}

// check repeats a read until it is right, since the syncer and the jobs may still be at work.
func (e exchange) check(t *testing.T, url string) {
	t.Helper()
	e = e.asIntended(t)
	for deadline := time.Now().Add(testbed.Patience); ; time.Sleep(20 * time.Millisecond) {
		got := e.send(t, url)
		if got.Status == e.Status && got.Replayed == e.Replayed && contains(decode(t, got.Reply), decode(t, e.Reply)) {
			return
		}
		if e.Method != http.MethodGet || time.Now().After(deadline) {
			t.Fatalf("%s %s %s %s\n got %d, replayed %t: %s\nwant %d, replayed %t: %s",
				e.Method, e.Path, e.Key, e.Body, got.Status, got.Replayed, got.Reply, e.Status, e.Replayed, e.Reply)
		}
	}
}

func decode(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	testbed.Must(t, decoder.Decode(&value))
	return value
}

// contains is equality, but for fields that only got has.
func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, same := got.(map[string]any)
		for name, field := range want {
			same = same && contains(object[name], field)
		}
		return same
	case []any:
		list, _ := got.([]any)
		same := len(list) == len(want)
		for i, item := range want {
			same = same && contains(list[i], item)
		}
		return same
	default:
		return got == want
	}
}

func readLines[T any](t *testing.T, path string) (values []T) {
	t.Helper()
	text, err := os.ReadFile(path)
	testbed.Must(t, err)
	for line := range strings.Lines(string(text)) {
		var value T
		testbed.Must(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	if len(values) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return values
}

func writeLines[T any](t *testing.T, path string, values []T) {
	t.Helper()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, value := range values {
		testbed.Must(t, encoder.Encode(value))
	}
	testbed.Must(t, os.WriteFile(path, text.Bytes(), 0o644))
}
