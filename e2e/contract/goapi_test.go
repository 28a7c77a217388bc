package contract

import (
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/hotledger/hotledger/internal/testbed"
)

// unsupported are the files of the release whose types it documented as the service's own.
var unsupported = []string{"command.go", "journal.go", "state.go"}

func TestEverySupportedGoNameKeepsCompiling(t *testing.T) {
	t.Parallel()
	released := t.TempDir()
	archive := exec.Command(testbed.Need(t, "git"), "archive", "--output", filepath.Join(released, "source.tar"), testbed.Format1, "go.mod", "go.sum", "client", "ledger")
	archive.Dir = "../.."
	if output, err := archive.CombinedOutput(); err != nil && os.Getenv("HOTLEDGER_TEST_REQUIRE") == "1" {
		t.Fatalf("%v: %s", err, output)
	} else if err != nil {
		t.Skipf("skipped: the git history lacks %s: %s", testbed.Format1, output)
	}
	if output, err := exec.Command("tar", "-C", released, "-xf", filepath.Join(released, "source.tar")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	old, next := loadPackages(t, released), loadPackages(t, "../..")
	moved := 0
	for name, was := range old {
		for _, change := range apidiff.Changes(was.Types, next[name].Types).Changes {
			subject, _, _ := strings.Cut(change.Message, ":")
			switch {
			case change.Compatible:
			case name == "ledger" && slices.Contains(unsupported, fileOf(was, subject)):
				moved++
			default:
				t.Errorf("%s.%s", name, change.Message)
			}
		}
	}
	if moved == 0 {
		t.Error("the comparison did not notice the types that have moved under internal")
	}
}

func loadPackages(t *testing.T, dir string) map[string]*packages.Package {
	t.Helper()
	config := &packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}
	byName := map[string]*packages.Package{}
	for _, p := range must(packages.Load(config, "./client", "./ledger")) {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		byName[p.Name] = p
	}
	return byName
}

// fileOf finds the file that declares "Name", "Type.Method" or "(*Type).Method".
func fileOf(p *packages.Package, subject string) string {
	name, member, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "").Replace(subject), ".")
	object := p.Types.Scope().Lookup(name)
	if object != nil && member != "" {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, p.Types, member)
	}
	if object == nil {
		return ""
	}
	return filepath.Base(p.Fset.Position(object.Pos()).Filename)
}
