package measure

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

func runBench(t *testing.T, url string, flags ...string) (result bench.Result) {
	t.Helper()
	output, _, _ := command(
		t,
		append([]string{"bench", "--json", "--url", url, "--duration", "200ms", "--connections", "4"}, flags...)...)
	testbed.Must(t, json.Unmarshal([]byte(output), &result))
	if result.Acknowledged == 0 || result.Check.Moved != result.Acknowledged || result.Latency.P50 <= 0 {
		t.Errorf("bench %v printed %s", flags, output)
	}
	return result
}

func TestBenchDrivesTheService(t *testing.T) {
	const secret = "an-admin-secret-of-ample-length"
	keys := testbed.TempFile(t, "keys", "bench admin "+secret+"\n")
	url := testbed.Serve(t, "--api-keys", keys).URL

	result := runBench(
		t,
		url,
		"--api-key",
		secret,
		"--accounts",
		"20",
		"--batch",
		"30",
		"--keys",
		"uuidv7",
		"--ack",
		"journal",
	)
	if result.Check.Accounts < 2 {
		t.Errorf("the debits reached %d of 20 accounts", result.Check.Accounts)
	}
	table := testbed.Run(
		t,
		"bench",
		"--url",
		url,
		"--api-key",
		secret,
		"--duration",
		"200ms",
		"--connections",
		"10",
		"--rate",
		"50",
	)
	if table.Code != 0 || !strings.Contains(table.Stdout, "p99.9") ||
		!strings.Contains(table.Stdout, "exactly what was acknowledged") {
		t.Errorf("the table is %+v", table)
	}
	if refused := testbed.Run(
		t,
		"bench",
		"--url",
		url,
	); refused.Code != 2 ||
		!strings.Contains(refused.Stderr, "unauthorized") {
		t.Errorf("without the key: %+v", refused)
	}
}

func TestBenchReportsTheAckThatWasGiven(t *testing.T) {
	for want, flags := range map[ledger.Ack][]string{
		ledger.AckDatabase: nil,
		ledger.AckJournal:  {"--allow-journal-ack"},
	} {
		flags = append(flags, "--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t))
		if got := runBench(t, testbed.Serve(t, flags...).URL, "--ack", "journal").Ack; got != want {
			t.Errorf("%v: the report names the %s ack", flags, got)
		}
	}
}

func TestBenchDrivesEachBaseline(t *testing.T) {
	postgres := testbed.Postgres(t)
	for _, name := range []string{baseline.NoOp, baseline.ForUpdate, baseline.Update, baseline.Lua} {
		s := startBaseline(t, postgres, name, 2)
		runBench(t, s.service.URL)
		if code := s.service.Stop(); code != 0 {
			t.Errorf("%s ended with %d", name, code)
		}
	}
}

func TestBenchSaysWhyItCannotRun(t *testing.T) {
	nowhere := "http://" + testbed.FreeAddr(t)
	for want, args := range map[string][]string{
		"cannot reach the service":  {"--url", nowhere},
		"duration must be positive": {"--url", nowhere, "--duration", "0s"},
		"--postgres must be a URL":  {"baseline", "update", "--port", "0"},
		"--redis must be a URL":     {"baseline", "lua", "--port", "0"},
	} {
		if got := testbed.Run(
			t,
			append([]string{"bench"}, args...)...); got.Code != 2 ||
			!strings.Contains(got.Stderr, want) {
			t.Errorf("%v: want %q, got %+v", args, want, got)
		}
	}
}
