package persist

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
)

// Right is a privilege on a table, or with the privilege EXECUTE on a function.
type Right struct {
	Privilege, Object string
	// Vital says that no instance can start, look up or commit without it.
	Vital bool
}

// privileges are all that the service, reconcile, repartition and copy need.
// They never change or delete an entry.
var privileges = []struct{ object, vital, other string }{
	{"hotledger_migrations", "SELECT", ""},
	{"partition_cursors", "SELECT UPDATE", "INSERT DELETE"},
	{"locks", "SELECT", "INSERT UPDATE"},
	{"accounts", "SELECT INSERT UPDATE", ""},
	{"runs", "SELECT INSERT", ""},
	{"keys", "SELECT INSERT", ""},
	{"operations", "SELECT", "INSERT"},
	{"commits", "INSERT", "SELECT"},
	{"flights", "INSERT", "SELECT"},
	{"past_settings", "INSERT", "SELECT"},
	{"claims", "SELECT INSERT UPDATE DELETE", ""},
	{"outbox", "INSERT", "SELECT UPDATE DELETE"},
	{"rollups", "", "SELECT INSERT DELETE"},
	{"incidents", "", "SELECT INSERT"},
	{"orphans", "", "SELECT INSERT"},
	{"instances", "", "SELECT INSERT UPDATE DELETE"},
	{"retired_keys", "", "SELECT"},
	{"retired_months", "", "SELECT"},
	{"retired_figures", "", "SELECT"},
	{"retired_metadata", "", "SELECT"},
	{"retired_runs", "", "SELECT"},
	{"history_starts", "", "SELECT"},
	{"upgrades", "", "SELECT INSERT"},
	{"unfinished_copy", "", "SELECT INSERT DELETE"},
	{"require_accounts_follow", "EXECUTE", ""},
	{"add_entries_month", "", "EXECUTE"},
}

// Rights returns what the service's role needs.
func Rights() []Right {
	var rights []Right
	for _, p := range privileges {
		for privilege := range strings.FieldsSeq(p.vital) {
			rights = append(rights, Right{Privilege: privilege, Object: p.object, Vital: true})
		}
		for privilege := range strings.FieldsSeq(p.other) {
			rights = append(rights, Right{Privilege: privilege, Object: p.object})
		}
	}
	return rights
}

// Grant gives a role what the service needs, and no right to change the schema.
func (db *DB) Grant(ctx context.Context, role string) error {
	var schema string
	if err := db.Raw(ctx, "SELECT quote_ident(current_schema())").Row().Scan(&schema); err != nil {
		return err
	}
	grants := []string{"USAGE ON SCHEMA " + schema}
	for _, right := range Rights() {
		kind := "TABLE"
		if right.Privilege == "EXECUTE" {
			kind = "FUNCTION"
		}
		grants = append(grants, right.Privilege+" ON "+kind+" "+right.Object)
	}
	return db.Write(ctx, func(tx *gorm.DB) error {
		for _, grant := range grants {
			statement := "GRANT " + grant + " TO " + pgx.Identifier{role}.Sanitize()
			// GORM would read a question mark in a name as a parameter.
			if _, err := tx.Statement.ConnPool.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}
