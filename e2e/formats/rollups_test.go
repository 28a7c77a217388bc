package formats

import (
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// Format 2 summed by other rules, so a report that took one of its rollups would be wrong.
func TestTheUpgradeDropsTheRollupsOfFormat2(t *testing.T) {
	database := restore(t, "testdata/2/postgres.sql")
	conn := testbed.Connect(t, database)
	const insert = "INSERT INTO subtotals SELECT 'epoch', 0, at, version, account, 'type', '[]' FROM runs LIMIT 1"
	execute(t, conn, insert)

	exits(t, 0, "", "migrate", "--postgres", database)
	if kept := number(t, conn, "SELECT count(*) FROM rollups"); kept != 0 {
		t.Errorf("the upgrade has kept %d rollups", kept)
	}
	if _, err := conn.Exec(t.Context(), insert); err == nil {
		t.Error("an instance of format 2 could still store a rollup")
	}
}
