package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// The commits of the releases that write each earlier storage format.
const (
	Format1 = "ad2f727"
	Format2 = "983da82"
)

// Release returns the path of the binary of a commit in this repository's
// history. It is built once and kept in the user's cache directory. Without the
// commit the test is skipped, or fails when HOTLEDGER_TEST_REQUIRE=1.
func Release(t testing.TB, commit string) string {
	t.Helper()
	hash, err := runIn("", Need(t, "git"), "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err != nil {
		if os.Getenv("HOTLEDGER_TEST_REQUIRE") == "1" {
			t.Fatalf("the git history lacks %s, and HOTLEDGER_TEST_REQUIRE=1: %v", commit, err)
		}
		t.Skipf("skipped: the git history lacks %s: %v", commit, err)
	}
	cache, err := os.UserCacheDir()
	Must(t, err)
	dir := filepath.Join(cache, "hotledger", "releases", hash)
	Must(t, os.MkdirAll(dir, 0o755))

	// Other test binaries wait here, and then find the binary built.
	lock := flock.New(filepath.Join(dir, "lock"))
	Must(t, lock.Lock())
	defer lock.Close()
	binary := filepath.Join(dir, "hotledger")
	if _, err := os.Stat(binary); err != nil {
		buildRelease(t, hash, binary)
	}
	return binary
}

func buildRelease(t testing.TB, hash, binary string) {
	t.Helper()
	root, err := runIn("", "git", "rev-parse", "--show-toplevel")
	Must(t, err)
	source := t.TempDir()
	unfinished := binary + ".part"
	for _, step := range [][]string{
		{"git", "-C", root, "archive", "--output", filepath.Join(source, "source.tar"), hash},
		{"tar", "-xf", "source.tar"},
		{"env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", unfinished, "./cmd/hotledger"},
	} {
		_, err := runIn(source, step[0], step[1:]...)
		Must(t, err)
	}
	// A build that is cut short must not pass for a cached binary.
	Must(t, os.Rename(unfinished, binary))
}

// runIn returns what a program prints.
func runIn(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// Use has the server run another binary, such as a Release, from its next
// Start. Its address, flags and files stay.
func (s *Server) Use(binary string) *Server {
	s.program = binary
	return s
}

// ServeBinary is Serve for another binary, such as a Release.
func ServeBinary(t testing.TB, binary string, flags ...string) *Server {
	t.Helper()
	s := NewServer(t, "serve", flags...).Use(binary)
	s.Start()
	return s
}
