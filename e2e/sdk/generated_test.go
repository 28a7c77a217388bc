package sdk

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestTheGeneratedTypeScriptIsFresh(t *testing.T) {
	checkFresh(t, needNode(t), "sdk/typescript", "generate.js")
}

func TestTheDashboardsCopyOfTheClientIsFresh(t *testing.T) {
	checkFresh(t, needNode(t), "api/dashboard/assets", "../../../sdk/typescript/bundle.js")
}

func TestTheGeneratedPythonIsFresh(t *testing.T) {
	checkFresh(t, needPython(t, "json"), "sdk/python", "generate.py")
}

func checkFresh(t *testing.T, program, folder, generator string) {
	t.Parallel()
	made := t.TempDir()
	files := 0
	run(t, inCheckout(folder), program, generator, made)
	err := fs.WalkDir(os.DirFS(made), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files++
		committed, _ := os.ReadFile(filepath.Join(inCheckout(folder), path))
		if !bytes.Equal(committed, testbed.MustGet(os.ReadFile(filepath.Join(made, path)))) {
			t.Errorf("%s/%s is stale; run make generate", folder, path)
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("%s made %d files: %v", generator, files, err)
	}
}
