package reports

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestAnExportOfTheLedgerFollowsAndResumesAfterAKill(t *testing.T) {
	t.Parallel()
	server, dir := testbed.Serve(t), t.TempDir()
	c := connect(t, server, "")
	open(t, c, cast[:3]...)
	path, cursor := filepath.Join(dir, "all.csv"), filepath.Join(dir, "cursor")
	out, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	testbed.Must(t, err)
	defer out.Close()
	export := func(flags ...string) *exec.Cmd {
		command := exec.CommandContext(
			t.Context(),
			testbed.Binary(t),
			append([]string{"export", "--all", "--url", server.URL, "--cursor", cursor}, flags...)...)
		command.Stdout, command.Stderr = out, t.Output()
		return command
	}
	debit := func(key string) {
		testbed.Must(
			t,
			apply(t.Context(), c, ledger.Operation{Type: ledger.Debit, Account: "acme~ads", Key: key, Amount: 150}),
		)
	}

	testbed.Must(t, export().Run())
	following := export("--follow")
	testbed.Must(t, following.Start())
	debit("=first")
	testbed.Eventually(t, "the debit to be exported", func() bool {
		text, _ := os.ReadFile(path)
		return strings.Count(string(text), "=first") == 2
	})
	testbed.Must(t, following.Process.Kill())
	_ = following.Wait()
	_, err = out.WriteString("acme,3,half a li")
	testbed.Must(t, err)
	debit("second")
	testbed.Must(t, export().Run())

	text, err := os.ReadFile(path)
	testbed.Must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	testbed.Must(t, err)
	if whole := run(
		t,
		server,
		"export",
		"--all",
	); whole != string(text) || len(rows) != 8 ||
		!slices.ContainsFunc(rows, func(row []string) bool {
			return row[0] == "acme" && row[3] == "'=first" && row[5] == "-150" &&
				row[slices.Index(rows[0], "copy")] == "true"
		}) {
		t.Errorf("in three goes it wrote\n%s\nand in one\n%s", text, whole)
	}
	cursor += "-of-a-new-export"
	testbed.Must(t, export().Run())
	if both, _ := os.ReadFile(path); string(both) != string(text)+string(text) {
		t.Errorf("a new export into the same file left\n%s", both)
	}
	if export("--json").Run() == nil {
		t.Error("it went on in another format")
	}
}

func TestEntriesSayWhoSentThemAndWhatAPostingWasFor(t *testing.T) {
	t.Parallel()
	keys := testbed.TempFile(t, "keys", "ops admin s-ops\n")
	server := testbed.Serve(t, "--api-keys", keys, "--partitions", "3")
	c := connect(t, server, "s-ops")
	open(t, c, ledger.NewAccount{ID: "bank"}, ledger.NewAccount{
		ID: "till",
		Settings: ledger.Settings{
			Posting: &ledger.Posting{To: "bank", Every: ledger.Duration(time.Second), Mode: ledger.PostEach},
		},
	})
	testbed.Must(
		t,
		apply(
			t.Context(),
			c,
			ledger.Operation{
				Type:     ledger.Credit,
				Account:  "till",
				Key:      "sale-7",
				Amount:   5,
				Metadata: ledger.Metadata{"order": "7"},
			},
		),
	)
	testbed.Eventually(t, "the posting", func() bool {
		bank, err := c.Account(t.Context(), "bank")
		return err == nil && bank.Balance == 5
	})
	var posted ledger.Entry
	testbed.Eventually(t, "the posting's entry", func() bool {
		lines := strings.Split(
			run(t, server, "export", "--all", "--json", "--prefix", "bank", "--api-key", "s-ops"),
			"\n",
		)
		return json.Unmarshal([]byte(lines[1]), &posted) == nil
	})
	if posted.Type != ledger.Posted || posted.Ref != "sale-7" || posted.Metadata["order"] != "7" {
		t.Errorf("the posting is %+v", posted)
	}
	rows, err := csv.NewReader(strings.NewReader(run(t, server, "export", "till", "--api-key", "s-ops"))).ReadAll()
	testbed.Must(t, err)
	if actor := slices.Index(rows[0], "actor"); actor < 0 || rows[1][actor] != "ops" || rows[2][actor] != "ops" {
		t.Errorf("the export is %q", rows)
	}
}
