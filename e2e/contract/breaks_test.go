package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oasdiff/oasdiff/checker"
	"github.com/oasdiff/oasdiff/diff"
	oasload "github.com/oasdiff/oasdiff/load"

	"github.com/hotledger/hotledger/internal/testbed"
)

// intendedBreak accepts the findings of one of oasdiff's checks whose text matches a pattern.
type intendedBreak struct {
	check, pattern string
}

// stricterLevels are the checks that oasdiff takes for harmless and we do not,
// because a program may rely on a default, or on a field that is usually there.
var stricterLevels = map[string]checker.Level{
	checker.APIOperationIdRemovedId:              checker.ERR,
	checker.RequestPropertyDefaultValueChangedId: checker.ERR,
	checker.RequestPropertyDefaultValueRemovedId: checker.ERR,
	checker.ResponseOptionalPropertyRemovedId:    checker.ERR,
}

// breaks returns what oasdiff finds broken, each as "check: METHOD path: text".
func breaks(t *testing.T, released, next []byte) (found []string) {
	t.Helper()
	specOf := func(text []byte) *oasload.SpecInfo {
		// The document states a default under a keyword of its own, which oasdiff would pass over.
		text = bytes.ReplaceAll(text, []byte(`"x-default"`), []byte(`"default"`))
		spec := load(text)
		// An error code is one of a list or any other text, so a new code breaks nothing.
		spec.Components.Schemas["ErrorCode"].Value.AnyOf = nil
		spec.Components.Schemas["ErrorCode"].Value.Extensions = nil
		return &oasload.SpecInfo{Spec: spec}
	}
	report, sources, err := diff.GetWithOperationsSourcesMap(diff.NewConfig(), specOf(released), specOf(next))
	testbed.Must(t, err)
	config := checker.NewConfig(checker.GetAllChecks(), checker.WithSeverityLevels(stricterLevels))
	for _, change := range checker.CheckBackwardCompatibility(config, report, sources) {
		text := change.GetUncolorizedText(checker.NewDefaultLocalizer())
		route := change.GetOperation() + " " + change.GetPath()
		found = append(found, fmt.Sprintf("%s: %s: %s", change.GetId(), route, text))
	}
	return found
}

func TestDocumentBreaksOnlyWhatIsIntended(t *testing.T) {
	t.Parallel()
	found := breaks(t, testbed.MustGet(os.ReadFile(lastRelease)), testbed.MustGet(os.ReadFile(currentFile)))
	for _, intended := range intendedBreaks {
		accepts := regexp.MustCompile("^" + intended.check + ": .*" + intended.pattern).MatchString
		if !slices.ContainsFunc(found, accepts) {
			t.Errorf("%v is listed as intended, but there is no such break", intended)
		}
		found = slices.DeleteFunc(found, accepts)
	}
	for _, unintended := range found {
		t.Error(unintended)
	}
}

// edit puts a JSON value at a path of names between spaces. An empty value deletes.
type edit struct{ path, value string }

func edited(t *testing.T, document []byte, edits []edit) []byte {
	t.Helper()
	var root map[string]any
	testbed.Must(t, json.Unmarshal(document, &root))
	for _, e := range edits {
		names := strings.Fields(e.path)
		parent, last := root, names[len(names)-1]
		for _, name := range names[:len(names)-1] {
			parent = parent[name].(map[string]any)
		}
		delete(parent, last)
		if e.value != "" {
			parent[last] = json.RawMessage(e.value)
		}
	}
	return testbed.MustGet(json.Marshal(root))
}

// This shows that oasdiff, as it is set up here, sees into the document's unions, references and webhooks.
func TestBreaksAreFoundInEachPartOfTheDocument(t *testing.T) {
	t.Parallel()
	const schemas = "components schemas "
	wanted := map[edit]string{
		{"paths /v1/tokens", ""}:                                         "api-path-removed.*/v1/tokens",
		{"paths /healthz get operationId", `"lives"`}:                    "api-operation-id-removed",
		{schemas + "DebitOperation properties force", ""}:                "request-property-removed.*/v1/batch.*force",
		{schemas + "RefundRequest required", `["ref", "amount"]`}:        "became-required.*refunds",
		{schemas + "CaptureRequest properties final x-default", "false"}: "default-value-changed.*final",
		{schemas + "Amount minimum", "2"}:                                "request-property-min-increased.*debits",
		{schemas + "Entry properties code", ""}:                          "optional-property-removed.*entries.*code",
		{schemas + "GrantLapsed properties amount", ""}:                  "webhook.*amount",
	}
	edits := slices.Collect(maps.Keys(wanted))
	released := testbed.MustGet(os.ReadFile(lastRelease))
	found := breaks(t, released, edited(t, released, edits))
	for e, pattern := range wanted {
		if !slices.ContainsFunc(found, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("%v gave nothing like %q", e, pattern)
		}
	}
}

func TestAdditionsAreNoBreaks(t *testing.T) {
	t.Parallel()
	released := testbed.MustGet(os.ReadFile(lastRelease))
	next := edited(t, released, []edit{
		{"paths /v1/new", `{"get": {"responses": {"200": {"description": "New."}}}}`},
		{"paths /v1/status get parameters", `[{"name": "x", "in": "query"}]`},
		{"components schemas DebitRequest properties note", `{"type": "string"}`},
		{"components schemas Entry properties note", `{"type": "string"}`},
		{"components schemas KnownErrorCode enum", `["a_new_code"]`},
		{"components schemas Probe properties status x-extensible-enum", `["ok", "fine"]`},
	})
	for _, found := range breaks(t, released, next) {
		t.Error(found)
	}
}
