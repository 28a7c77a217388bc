// Package measure holds the benchmarks behind docs/performance.md. Each starts
// its own servers, prints its figures, and fails only if the ledger is wrong.
package measure

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

const shortestRound = 200 * time.Millisecond

// noRelease, as BENCH_AGAINST, has this tree run alone.
const noRelease = "none"

// The knobs, which docs/performance.md explains.
var (
	scale      = knob("BENCH_SCALE", 1, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
	rounds     = knob("BENCH_ROUNDS", scaled(3), strconv.Atoi)
	duration   = knob("BENCH_DURATION", max(scaled(3*time.Second), shortestRound), time.ParseDuration)
	soakTime   = knob("BENCH_SOAK", max(scaled(10*time.Minute), 2*time.Second), time.ParseDuration)
	oldEntries = knob("BENCH_ENTRIES", scaled(10_000_000), strconv.Atoi)
	poolSize   = knob("BENCH_POOL", 0, strconv.Atoi)

	against          = cmp.Or(os.Getenv("BENCH_AGAINST"), testbed.Format2)
	serveFlags       = strings.Fields(os.Getenv("BENCH_SERVE"))
	postgresSettings = strings.Fields(os.Getenv("BENCH_POSTGRES"))
	profileDir       = os.Getenv("BENCH_PROFILES")
)

func TestMain(m *testing.M) { testbed.Main(m) }

func knob[T int | float64 | time.Duration](name string, fallback T, parse func(string) (T, error)) T {
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	value, err := parse(text)
	if err != nil || value <= 0 {
		fmt.Fprintf(os.Stderr, "%s=%s is not a positive value such as %v\n", name, text, max(fallback, 1))
		os.Exit(2)
	}
	return value
}

func scaled[T int | time.Duration](full T) T { return max(T(float64(full)*scale), 1) }

// begin prepares a benchmark, whose time per iteration would mean nothing.
func begin(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("the benchmarks read CPU time and memory from Linux's /proc")
	}
	if b.N > 1 {
		b.Fatal("a benchmark sets its own length: run it with -benchtime 1x")
	}
	b.ReportMetric(0, "ns/op")
	// As in `hotledger bench`, the generator leaves half of the cores alone.
	before := runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
	hostShare := watchHost()
	b.Cleanup(func() {
		runtime.GOMAXPROCS(before)
		say("the host took %.1f%% of the CPU time", hostShare())
	})
	fmt.Printf("\n== %s\n", b.Name())
}
