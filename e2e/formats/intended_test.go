package formats

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// asIntended returns an earlier release's exchange with the answer that is right today.
// These are the changes that CHANGELOG.md lists, and no others.
func (e exchange) asIntended(t *testing.T) exchange {
	t.Helper()
	if bytes.Contains(e.Body, []byte(`"low_balance"`)) {
		e.Status, e.Replayed = http.StatusBadRequest, false
		e.Reply = json.RawMessage(`{"code":"invalid_request"}`)
		return e
	}
	reply := decode(t, e.Reply)
	updateAccounts(reply)
	e.Reply = testbed.MustGet(json.Marshal(reply))
	return e
}

// updateAccounts rewrites each account in a reply. A nil field is one that must be absent.
func updateAccounts(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			updateAccounts(item)
		}
	case map[string]any:
		if _, isAccount := value["kind"]; isAccount {
			value["low_balance"] = nil
		}
		if value["unfunded"] == true {
			value["kind"], value["unfunded"] = "unfunded", nil
		}
		for _, field := range value {
			updateAccounts(field)
		}
	}
}
