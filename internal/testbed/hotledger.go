package testbed

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var built struct {
	sync.Mutex
	path string
	err  error
}

// Binary returns the path of the hotledger binary: $HOTLEDGER_TEST_BINARY, or
// one built from this tree at the first call.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("HOTLEDGER_TEST_BINARY"); path != "" {
		return path
	}
	built.Lock()
	defer built.Unlock()
	if built.path == "" {
		built.path = filepath.Join(scratchDir(t, "build"), "hotledger")
		build := exec.Command("go", "build", "-o", built.path, "github.com/hotledger/hotledger/cmd/hotledger")
		if output, err := build.CombinedOutput(); err != nil {
			built.err = fmt.Errorf("building hotledger: %w\n%s", err, output)
		}
	}
	Must(t, built.err)
	return built.path
}

// Server is a running hotledger. Its URL stays the same across restarts.
type Server struct {
	*Process
	URL string
	// DataDir holds the embedded stores, unless the flags named others.
	DataDir string
}

// Serve starts `hotledger serve` and waits for /readyz. It runs on embedded
// stores in a temporary directory unless the flags name stores.
func Serve(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := NewServer(t, "serve", flags...)
	s.Start()
	return s
}

// NewServer prepares `hotledger serve` or `hotledger demo` without starting it.
func NewServer(t testing.TB, command string, flags ...string) *Server {
	t.Helper()
	addr := FreeAddr(t)
	s := &Server{URL: "http://" + addr}
	s.Process = newProcess(t, Binary(t), s.answersReady)
	s.Args = append([]string{command, "--listen", addr}, flags...)
	namesStore := func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == "--redis" || name == "--postgres" || name == "--data-dir"
	}
	if command == "serve" && !slices.ContainsFunc(flags, namesStore) {
		s.DataDir = filepath.Join(s.dir, "data")
		s.Args = append(s.Args, "--data-dir", s.DataDir)
	}
	s.own()
	return s
}

func (s *Server) answersReady() bool {
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(s.URL + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs the binary to its end, in the test's environment and directory.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	binary := Binary(t)
	ctx, cancel := context.WithTimeout(context.Background(), 3*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.SysProcAttr = attributes(nil, syscall.SIGKILL)
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("hotledger %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}
