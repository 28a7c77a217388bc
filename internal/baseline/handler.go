package baseline

import (
	"context"
	"net/http"
	"strings"

	"github.com/hotledger/hotledger/api"
	"github.com/hotledger/hotledger/ledger"
)

// Handler puts hotledger's own HTTP stack in front of the baseline, and lets
// through only the requests that a baseline can serve.
func (l *Ledger) Handler() http.Handler {
	server := api.New(served{Ledger: l}, api.Config{})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, aboutAccount := strings.CutPrefix(r.URL.Path, "/v1/accounts/")
		readsAccount := aboutAccount && !strings.Contains(id, "/") && r.URL.RawQuery == ""
		if r.Method == http.MethodPost ||
			r.Method == http.MethodGet && (readsAccount || r.URL.Path == "/healthz" || r.URL.Path == "/readyz") {
			server.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	})
}

// served is an api.Ledger of which only the methods of Ledger may be called.
type served struct {
	*Ledger
	unserved
}

// unserved keeps the other methods one level deeper, so that those of Ledger win.
type unserved struct{ api.Ledger }

func (served) ApplyAtomic(context.Context, []ledger.Operation, ledger.Ack) ([]ledger.Outcome, error) {
	return nil, ledger.Invalid("a baseline takes no atomic batch")
}

// Operation is asked only about a key with escapes.
func (served) Operation(context.Context, string, string) (*ledger.Result, error) {
	return nil, ledger.Refuse(ledger.OperationNotFound, "a baseline looks up no key")
}
