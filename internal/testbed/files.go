package testbed

import (
	"os"
	"path/filepath"
	"testing"
)

// TempFile writes a file that is removed when the test ends, and returns its path.
func TempFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// ReadFile returns the text of a file that must be there.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	return string(text)
}
