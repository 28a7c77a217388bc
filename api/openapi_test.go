package api

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/hotledger/hotledger/internal/openapi"
)

var update = flag.Bool("update", false, "write openapi.json")

func TestTheDocumentIsFresh(t *testing.T) {
	made, err := openapi.Document(New(newFake(), patient).routes())
	if err == nil && *update {
		err = os.WriteFile("openapi.json", made, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !*update && !bytes.Equal(made, openAPI) {
		t.Error("openapi.json is stale; run go generate ./api")
	}
}
