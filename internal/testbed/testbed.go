// Package testbed starts the servers that tests need: Redis, Postgres and the
// built hotledger binary, each on a free loopback port and ended with its test.
// It imports nothing of the product, so any package's tests may use it.
package testbed

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because a loaded machine must not fail
// a test, and a wait that succeeds never uses it up.
const Patience = 60 * time.Second

// scratch is a folder for what the tests of one binary share.
var scratch string

// Main runs a package's tests and then removes what they shared. Call it from
// TestMain.
func Main(m interface{ Run() int }) {
	var err error
	scratch, err = os.MkdirTemp("", "hotledger-test-")
	if err == nil {
		// Postgres may run as another user, who must be able to pass through.
		err = os.Chmod(scratch, 0o711)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		os.Exit(1)
	}
	code := m.Run()
	stopSharedPostgres()
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

func scratchDir(t testing.TB, prefix string) string {
	t.Helper()
	if scratch == "" {
		t.Fatal("testbed: call testbed.Main from TestMain")
	}
	dir, err := os.MkdirTemp(scratch, prefix+"-")
	Must(t, err)
	return dir
}

// Need returns the path of a program. Without it the test is skipped, or fails
// when HOTLEDGER_TEST_REQUIRE=1.
func Need(t testing.TB, program string) string {
	t.Helper()
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	// Debian keeps servers off an ordinary user's PATH.
	for _, dir := range []string{"/usr/lib/postgresql/*/bin", "/usr/sbin"} {
		if found, _ := filepath.Glob(filepath.Join(dir, program)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	if os.Getenv("HOTLEDGER_TEST_REQUIRE") == "1" {
		t.Fatalf("%s is not installed, and HOTLEDGER_TEST_REQUIRE=1", program)
	}
	t.Skipf("skipped: %s is not installed", program)
	return ""
}

// Eventually waits until holds returns true, and fails the test after Patience.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !poll(holds) {
		t.Fatalf("waited %s in vain for: %s", Patience, what)
	}
}

func poll(holds func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; !holds(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// FreeAddr returns a loopback host:port that stays reserved until the test
// ends, even while the server on it is down.
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, release := reserve(t)
	t.Cleanup(release)
	return addr
}

// reserve picks a port below the ephemeral range, where no outgoing connection
// can take it. The UDP port of the same number is the lock against other test
// binaries.
func reserve(t testing.TB) (addr string, release func()) {
	t.Helper()
	for range 1000 {
		addr = fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(20000))
		lock, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		if canListen(addr) {
			return addr, func() { _ = lock.Close() }
		}
		_ = lock.Close()
	}
	t.Fatal("found no free loopback port")
	return "", nil
}

func canListen(addr string) bool {
	// A child that is forked meanwhile would inherit the trial's socket, and keep the port from the
	// server that is to use it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	trial, err := net.Listen("tcp", addr)
	return err == nil && trial.Close() == nil
}

// Port returns the port of a host:port.
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}

func accepts(addr string) bool {
	conn, err := net.DialTimeout("tcp", addr, time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
