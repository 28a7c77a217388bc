package formats

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestDoctorListsTheLowBalancesThatTheUpgradeDrops(t *testing.T) {
	for _, set := range []string{"testdata/1", "testdata/2"} {
		postgres := []string{
			"--postgres",
			restore(t, filepath.Join(set, "postgres.sql")),
			"--redis",
			testbed.Redis(t).URL,
		}
		for _, stores := range [][]string{postgres, {"--data-dir", dataDir(t, set)}} {
			result := testbed.Run(t, append([]string{"doctor"}, stores...)...)
			_, rest, _ := strings.Cut(result.Stdout, "will send balance.low no more: ")
			listed, _, _ := strings.Cut(rest, "\n")
			for id := range strings.SplitSeq(listed, ", ") {
				if result.Code != 1 || !strings.HasSuffix(id, "-shop") {
					t.Fatalf("doctor %v gave %+v", stores, result)
				}
			}
		}
		exits(t, 0, "", "migrate", postgres[0], postgres[1])
		if result := testbed.Run(
			t,
			append([]string{"doctor"}, postgres...)...); strings.Contains(
			result.Stdout,
			"low_balance",
		) {
			t.Errorf("after the upgrade, doctor says %s", result.Stdout)
		}
	}
}

func TestDoctorAndReconcileNameAStoredPostingFromOrToABudget(t *testing.T) {
	database := restore(t, "testdata/2/postgres.sql")
	stores := []string{"--postgres", database, "--redis", testbed.Redis(t).URL}
	conn := testbed.Connect(t, database)
	var budget, till string
	testbed.Must(t, conn.QueryRow(t.Context(), `SELECT min(id) FILTER (WHERE id LIKE '%~ads'),
		max(id) FILTER (WHERE id LIKE '%~till') FROM accounts`).Scan(&budget, &till))
	execute(t, conn, "UPDATE accounts SET posting_to = parent WHERE id = '"+budget+"'")
	execute(t, conn, "UPDATE accounts SET posting_to = '"+budget+"' WHERE id = '"+till+"'")

	exits(t, 1, "have such a posting: "+budget+", "+till+"\n", append([]string{"doctor"}, stores...)...)
	exits(t, 0, "", "migrate", "--postgres", database)
	result := testbed.Run(t, append([]string{"reconcile"}, stores...)...)
	if result.Code != 1 || strings.Count(result.Stdout, "and posts nothing") != 2 ||
		!strings.Contains(result.Stdout, till) {
		t.Errorf("reconcile gave %+v", result)
	}
}
