package testbed

import (
	"bytes"
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// secondsFrom1885To1970 is what time.Now adds to the system's seconds.
const secondsFrom1885To1970 = 2682288000

// WithClock returns a copy of a Go binary whose wall clock is off by some whole
// seconds, up to fifty years. Go reads the clock without the C library, which
// rules out libfaketime, so the copy has another constant in time.Now.
func WithClock(t testing.TB, program string, offset time.Duration) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("skipped: a binary's clock can be set only on linux/amd64")
	}
	image, err := os.ReadFile(program)
	Must(t, err)
	code := functionIn(t, image, "time.Now")
	constant := binary.LittleEndian.AppendUint32(nil, secondsFrom1885To1970)
	if n := bytes.Count(code, constant); n != 1 {
		t.Fatalf("time.Now has its epoch %d times in this release of Go, not once", n)
	}
	shifted := uint32(secondsFrom1885To1970 + offset/time.Second)
	binary.LittleEndian.PutUint32(code[bytes.Index(code, constant):], shifted)

	// A child that is forked meanwhile would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.TempDir(), filepath.Base(program))
	Must(t, os.WriteFile(path, image, 0o700))
	return path
}

// functionIn returns the part of an ELF image that is a function's code.
func functionIn(t testing.TB, image []byte, name string) []byte {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(image))
	Must(t, err)
	text := file.Section(".text")
	lines, err := file.Section(".gopclntab").Data()
	Must(t, err)
	table, err := gosym.NewTable(nil, gosym.NewLineTable(lines, text.Addr))
	Must(t, err)
	function := table.LookupFunc(name)
	if function == nil {
		t.Fatalf("the binary has no %s", name)
		return nil
	}
	start := text.Offset + function.Entry - text.Addr
	return image[start : start+function.End-function.Entry]
}
