package measure

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// BenchmarkResume times from an emptied Redis to the next acknowledged debit.
func BenchmarkResume(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	for _, accounts := range []int{scaled(100_000), scaled(1_000_000)} {
		s := startFormat1(b, postgres)
		s.seedAccounts(b, accounts)
		s.upgrade(b)
		s.debit(b, seededAccount(1))
		delays := make([]float64, 2*rounds+1)
		for i := range delays {
			s.redis.Do("FLUSHALL")
			delays[i] = milliseconds(func() { s.debit(b, seededAccount(1+i*accounts/len(delays))) })
		}
		say("%d accounts: median of %d flushes %.0f ms", accounts, len(delays), median(delays))
		atMost(english.Sprintf("longest wait at %d accounts", accounts), slices.Max(delays), 2000, " ms")
		s.discard(b)
	}
}

// BenchmarkImport first imports a tenth as much, to show whether memory is flat.
func BenchmarkImport(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	sizes := []int{scaled(100_000), scaled(1_000_000)}
	for _, accounts := range sizes {
		rows := bytes.NewBufferString("id,currency,opening_balance\n")
		for i := range accounts {
			fmt.Fprintf(rows, "customer-%07d,EUR,%d.50\n", i, i%1000)
		}
		file := filepath.Join(b.TempDir(), "accounts.csv")
		testbed.Must(b, os.WriteFile(file, rows.Bytes(), 0o600))

		s := startLedger(b, postgres)
		run := func(what string) float64 {
			_, seconds, peakMB := command(b, "import", "accounts", file, "--url", s.service.URL)
			say("%s of %d accounts: %.1f s; peak memory %.0f MB, and %.0f MB in the service; Redis %.0f MB",
				what, accounts, seconds, peakMB, megabytes(s.service.PID(), peakResident), s.redisMB(b, "used_memory"))
			// An account that had changed would have a second entry.
			for _, table := range []string{"accounts", "entries"} {
				if got := s.number(b, "SELECT count(*) FROM "+table); got != float64(accounts) {
					b.Fatalf("after the %s there are %.0f %s", what, got, table)
				}
			}
			return seconds
		}
		if seconds := run("import"); accounts == slices.Max(sizes) {
			atMost("import", seconds, 120, " s")
			say("=> the rerun took %.1f s and changed nothing", run("rerun"))
		}
		s.discard(b)
	}
}
