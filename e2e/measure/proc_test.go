package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// tick is the unit of the CPU times in /proc.
const tick = 10 * time.Millisecond

// cpuTimes gives the CPU time of each process. All but this one include their
// children, living and dead: Postgres's backends, and Redis's AOF rewrites.
func cpuTimes() map[int]time.Duration {
	times := map[int]time.Duration{}
	self := os.Getpid()
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, err := os.ReadFile(file)
		if err != nil {
			continue // it has ended
		}
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		number := func(i int) int {
			n, _ := strconv.Atoi(fields[i])
			return n
		}
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		used := time.Duration(number(11)+number(12)) * tick
		if pid != self {
			used += time.Duration(number(13)+number(14)) * tick
		}
		times[pid] += used
		if parent := number(1); parent != self {
			times[parent] += used
		}
	}
	return times
}

// stolen is the CPU time that a virtual machine's host has given to others.
func stolen() time.Duration {
	stat, _ := os.ReadFile("/proc/stat")
	ticks, _ := strconv.Atoi(strings.Fields(string(stat))[8])
	return time.Duration(ticks) * tick
}

// watchHost returns a function that gives the percentage of CPU time stolen since.
func watchHost() func() float64 {
	start, before := time.Now(), stolen()
	return func() float64 {
		return 100 * (stolen() - before).Seconds() / time.Since(start).Seconds() / float64(runtime.NumCPU())
	}
}

const (
	resident     = "VmRSS:"
	peakResident = "VmHWM:"
)

// megabytes reads one memory figure of a process, or 0 if it has ended.
func megabytes(pid int, figure string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), figure)
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6
}

func command(tb testing.TB, args ...string) (output string, seconds, peakMB float64) {
	tb.Helper()
	return commandOf(tb, testbed.Binary(tb), args...)
}

// commandOf runs a hotledger to a clean end. It polls for the peak memory,
// because the figure that wait(2) gives includes the parent's.
func commandOf(tb testing.TB, binary string, args ...string) (output string, seconds, peakMB float64) {
	tb.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(tb.Context(), binary, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	testbed.Must(tb, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				tb.Fatalf("hotledger %s: %v\n%.2000s%.2000s", strings.Join(args, " "), err, &stdout, &stderr)
			}
			return stdout.String(), time.Since(start).Seconds(), peakMB
		case <-time.After(10 * time.Millisecond):
			peakMB = max(peakMB, megabytes(cmd.Process.Pid, peakResident))
		}
	}
}
