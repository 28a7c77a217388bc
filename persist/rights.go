package persist

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
)

// Right is a privilege on a table.
type Right struct {
	Privilege, Table string
	// Vital says that no instance can start, look up or commit without it.
	Vital bool
}

// rights is all that the service, reconcile, repartition and copy need. They never change or delete an entry.
var rights = func() (all []Right) {
	for _, table := range []struct{ name, vital, other string }{
		{"hotledger_migrations", "SELECT", ""},
		{"partitions", "SELECT UPDATE", "INSERT DELETE"},
		{"accounts", "SELECT INSERT UPDATE", ""},
		{"runs", "SELECT INSERT", ""},
		{"keys", "SELECT INSERT", ""},
		{"operations", "SELECT", "INSERT"},
		{"commits", "INSERT", "SELECT"},
		{"flights", "INSERT", "SELECT"},
		{"past_settings", "INSERT", "SELECT"},
		{"claims", "SELECT INSERT UPDATE DELETE", ""},
		{"outbox", "INSERT", "SELECT UPDATE DELETE"},
		{"subtotals", "", "SELECT INSERT DELETE"},
		{"incidents", "", "SELECT INSERT"},
		{"orphans", "", "SELECT INSERT"},
		{"instances", "", "SELECT INSERT UPDATE DELETE"},
		{"retired_keys", "", "SELECT"},
		{"retired_months", "", "SELECT"},
		{"unfinished_copy", "", "SELECT INSERT DELETE"},
	} {
		for privilege := range strings.FieldsSeq(table.vital + " " + table.other) {
			all = append(all, Right{privilege, table.name, strings.Contains(table.vital, privilege)})
		}
	}
	return all
}()

// MissingRights returns the rights that this role lacks on the tables that there are.
func (db *DB) MissingRights(ctx context.Context) ([]Right, error) {
	asked := Tuples(rights, func(r Right) []any { return []any{r.Table, r.Privilege} })
	return Collect(db.Raw(ctx, `SELECT n FROM jsonb_array_elements(?::text::jsonb) WITH ORDINALITY w (value, n)
		WHERE NOT has_table_privilege(`+ownTable("(w.value->>0)")+", w.value->>1) ORDER BY n", asked...),
		func(r Row, right *Right) error {
			var n int
			err := r.Scan(&n)
			if err == nil {
				*right = rights[n-1]
			}
			return err
		})
}

// Grant gives a role what the service needs, and no right to change the schema.
func (db *DB) Grant(ctx context.Context, role string) error {
	server, err := db.Server(ctx)
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *gorm.DB) error {
		grants := []string{"USAGE ON SCHEMA " + pgx.Identifier{server.Schema}.Sanitize(), "EXECUTE ON FUNCTION add_entries_month"}
		for _, right := range rights {
			grants = append(grants, right.Privilege+" ON "+right.Table)
		}
		for _, grant := range grants {
			// GORM would read a question mark in a name as a parameter.
			if _, err := tx.Statement.ConnPool.ExecContext(ctx, "GRANT "+grant+" TO "+pgx.Identifier{role}.Sanitize()); err != nil {
				return err
			}
		}
		return nil
	})
}
