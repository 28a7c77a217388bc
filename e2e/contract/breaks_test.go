package contract

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/testbed"
)

const (
	currentFile = "../../api/openapi.json"
	// releasedFile is that of the first release. `make pin` puts each later one beside it.
	releasedFile = "testdata/released.json"
)

func load(text []byte) *openapi3.T { return testbed.MustGet(openapi3.NewLoader().LoadFromData(text)) }

func TestDocumentKeepsWhatWasReleased(t *testing.T) {
	current := load(testbed.MustGet(os.ReadFile(currentFile)))
	for _, file := range append(testbed.MustGet(filepath.Glob("testdata/released-*.json")), releasedFile) {
		for _, change := range Breaks(withUnions(load(testbed.MustGet(os.ReadFile(file)))), current) {
			t.Errorf("%s: %s", file, change)
		}
	}
}

// edited is the released document with the JSON value put at a path of names
// between spaces. An empty value deletes.
func edited(t *testing.T, path, value string) *openapi3.T {
	t.Helper()
	var root map[string]any
	if err := json.Unmarshal(testbed.MustGet(os.ReadFile(releasedFile)), &root); err != nil {
		t.Fatal(err)
	}
	names := strings.Fields(path)
	if names[0] != "paths" && names[0] != "webhooks" && names[0] != "security" {
		names = slices.Insert(names, 0, "components")
	}
	parent, last := root, names[len(names)-1]
	for _, name := range names[:len(names)-1] {
		parent = parent[name].(map[string]any)
	}
	if delete(parent, last); value != "" {
		parent[last] = json.RawMessage(value)
	}
	return load(testbed.MustGet(json.Marshal(root)))
}

func TestBreaksCatchesEachKind(t *testing.T) {
	released := load(testbed.MustGet(os.ReadFile(releasedFile)))
	for _, c := range []struct{ path, value, want string }{
		{"paths /v1/batch", "", "/v1/batch: removed"},
		{"paths /v1/accounts get", "", "GET /v1/accounts: removed"},
		{"paths /v1/batch post operationId", `"many"`, "operationId changed"},
		{"paths /healthz get security", `[{"apiKey": []}]`, "GET /healthz: security tightened"},
		{"security", `[{"apiKey": []}]`, "GET /v1/status: security tightened"},
		{"paths /v1/accounts get parameters", "", "parameter prefix: removed"},
		{"parameters limit required", "true", "parameter limit: required changed"},
		{"parameters limit schema default", "10", "parameter limit: default changed"},
		{"parameters limit schema maximum", "500", "parameter limit: maximum changed"},
		{"paths /v1/status get parameters", `[{"name": "x", "in": "query", "required": true}]`, "parameter x: required changed"},
		{"paths /v1/status get requestBody", `{"required": true, "content": {}}`, "request: required changed"},
		{"paths /v1/batch post requestBody", "", "request: removed"},
		{"paths /v1/accounts post responses 200", "", "POST /v1/accounts 200: removed"},
		{"responses Conflict content application/problem+json", "", "409 application/problem+json: removed"},
		{"responses RateLimited headers", "", "429 header Retry-After: removed"},
		{"headers Retry-After required", "false", "header Retry-After: required changed"},
		{"webhooks event", "", "webhook event: removed"},

		{"schemas DebitRequest properties force", "", "request body.force: removed"},
		{"schemas RefundRequest required", `["ref", "amount"]`, "request body.amount: required changed"},
		{"schemas Amount minimum", "2", "request body.amount: minimum changed"},
		{"schemas Key maxLength", "64", "request body.ref: length changed"},
		{"schemas Duration pattern", `"^[0-9]+s$"`, "request body.expires_in: pattern changed"},
		{"schemas Batch properties operations maxItems", "100", "request body.operations: number of items changed"},
		{"schemas Metadata maxProperties", "8", "request body.metadata: number of fields changed"},
		{"schemas Metadata additionalProperties", "false", "request body.metadata: other fields are now refused"},
		{"schemas Operation properties type enum", `["debit"]`, "request body.operations[].type: enum changed"},
		{"schemas AccountChange properties caps anyOf", `[{"type": "array"}]`, "request body.caps: anyOf changed"},

		{"schemas Entry properties code", "", "200 body.data[].code: removed"},
		{"schemas Result required", `["key"]`, "201 body.balance: required changed"},
		{"schemas Entry properties key type", `["string", "null"]`, "200 body.data[].key: type changed"},
		{"schemas Entry properties at format", `"date"`, "200 body.data[].at: format changed"},
		{"schemas Balance maximum", "", "200 body.balance: maximum changed"},
		{"schemas AccountStatus enum", `["active", "frozen", "closed", "lost"]`, "200 body.status: enum changed"},
		{"schemas Problem properties code x-extensible-enum", `["too_large"]`, "body.code: value key_reused removed"},
		{"schemas Refusal properties error", "", "200 body.results[].error: removed"},
		{"schemas Event required", `["type"]`, "webhook event request body.id: required changed"},
		{"schemas Entry not", `{"type": "null"}`, "cannot be compared"},
	} {
		found := Breaks(released, edited(t, c.path, c.value))
		if !slices.ContainsFunc(found, func(change string) bool { return strings.Contains(change, c.want) }) {
			t.Errorf("%s = %s: want %q, found %q", c.path, c.value, c.want, found)
		}
	}
}

func TestBreaksAllowsAdditions(t *testing.T) {
	released := load(testbed.MustGet(os.ReadFile(releasedFile)))
	for _, c := range []struct{ path, value string }{
		{"paths /v1/new", `{"get": {"responses": {"200": {"description": "New."}}}}`},
		{"paths /v1/status get parameters", `[{"name": "x", "in": "query"}]`},
		{"paths /v1/status get responses 429", `{"description": "New."}`},
		{"paths /metrics get security", `[]`},
		{"parameters limit schema maximum", "5000"},
		{"schemas DebitRequest properties note", `{"type": "string"}`},
		{"schemas DebitRequest required", `[]`},
		{"schemas Entry properties note", `{"type": "string"}`},
		{"schemas Store required", `["kind", "ok", "error"]`},
		{"schemas Probe properties status x-extensible-enum", `["ok", "fine"]`},
		{"schemas Entry description", `"Reworded."`},
	} {
		if found := Breaks(released, edited(t, c.path, c.value)); len(found) > 0 {
			t.Errorf("%s = %s: found %q", c.path, c.value, found)
		}
	}
}
