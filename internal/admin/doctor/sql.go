package doctor

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/legacy"
	"github.com/hotledger/hotledger/persist"
)

// The reads here are for Postgres. They change nothing, and work on a database of any schema or none.

// server is how Postgres is set up for this role.
type server struct {
	// Version is server_version_num.
	Version        int
	Role, Encoding string
	// Off has those of fsync, full_page_writes and autovacuum that are off, split by spaces.
	Off      string
	ReadOnly bool
	// MayMigrate says that the role may create tables, and owns those that there are.
	MayMigrate   bool
	MayAddMonths bool
	// Ahead is how far the server's clock is ahead of this host's.
	Ahead time.Duration
}

func askServer(ctx context.Context, db *persist.DB) (s server, err error) {
	err = db.Raw(ctx, `SELECT
		current_setting('server_version_num')::integer,
		quote_ident(current_user),
		current_setting('server_encoding'),
		COALESCE((SELECT string_agg(name, ' ') FROM pg_settings
			WHERE name IN ('fsync', 'full_page_writes', 'autovacuum') AND setting = 'off'), ''),
		current_setting('transaction_read_only') = 'on',
		COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false)
			AND has_database_privilege(current_database(), 'TEMPORARY')
			AND COALESCE((SELECT pg_has_role(relowner, 'USAGE') FROM pg_class
				WHERE oid = `+persist.OwnTable("'accounts'")+`), true),
		COALESCE(has_function_privilege(to_regproc('add_entries_month'), 'EXECUTE'), true)`,
	).Row().Scan(&s.Version, &s.Role, &s.Encoding, &s.Off, &s.ReadOnly, &s.MayMigrate, &s.MayAddMonths)
	if err != nil {
		return s, err
	}
	s.Ahead, err = db.ClockAhead(ctx)
	return s, err
}

// missingRights returns the rights that this role lacks on the tables and functions that there are.
func missingRights(ctx context.Context, db *persist.DB) ([]persist.Right, error) {
	rights := persist.Rights()
	asked := persist.Tuples(rights, func(r persist.Right) []any { return []any{r.Object, r.Privilege} })
	query := db.Raw(ctx, `SELECT n FROM jsonb_array_elements(?::text::jsonb) WITH ORDINALITY w (value, n)
		WHERE NOT CASE w.value->>1
			WHEN 'EXECUTE' THEN has_function_privilege(to_regproc(w.value->>0), 'EXECUTE')
			ELSE has_table_privilege(`+persist.OwnTable("(w.value->>0)")+`, w.value->>1) END
		ORDER BY n`, asked...)
	return persist.Collect(query, func(r persist.Row, right *persist.Right) error {
		var n int
		if err := r.Scan(&n); err != nil {
			return err
		}
		*right = rights[n-1]
		return nil
	})
}

// publicFunctions names those of our functions that every role may call.
func publicFunctions(ctx context.Context, db *persist.DB) ([]string, error) {
	ours := []string{"add_entries_month", "attach_entries_month", "entries_months", "require_accounts_follow"}
	query := db.From(ctx, "pg_proc", "t.proname").
		Where("t.proname IN ? AND t.pronamespace = quote_ident(current_schema())::regnamespace", ours).
		Where("has_function_privilege('public', t.oid, 'EXECUTE')").
		Order("t.proname")
	return persist.Collect(query, persist.ScanText)
}

// dependent is something of an analyst's that reads the rows of the table of runs.
type dependent struct {
	// Kind is view, materialized view or publication.
	Kind, Name string
}

// dependentsOfRuns lists those that take a run for one entry, or will once the database is
// migrated. It leaves out a view that reads the column count, and so knows what a run is. It also
// leaves out the plain views of schema 1 that this role owns, since the migration moves them.
func dependentsOfRuns(ctx context.Context, db *persist.DB, schema int64) ([]dependent, error) {
	query := db.Raw(ctx, `
		WITH root AS (SELECT `+persist.OwnTable("?")+` AS id),
			tables AS (SELECT relid FROM root, pg_partition_tree(root.id))
		SELECT CASE v.relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END, v.oid::regclass::text
		FROM root, pg_depend d
			JOIN pg_rewrite w ON w.oid = d.objid
			JOIN pg_class v ON v.oid = w.ev_class
			LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
		WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid IN (SELECT * FROM tables)
			AND NOT (? AND v.relkind = 'v' AND d.refobjid = root.id AND pg_has_role(v.relowner, 'USAGE'))
		GROUP BY v.oid, v.relkind HAVING count(*) FILTER (WHERE a.attname = 'count') = 0
		UNION
		SELECT 'publication', quote_ident(p.pubname) FROM pg_publication_tables p
		WHERE p.schemaname = current_schema()
			AND `+persist.OwnTable("quote_ident(p.tablename)")+` IN (SELECT * FROM tables)
		ORDER BY 1, 2`, legacy.RunTable(schema), schema == 1)
	return persist.Collect(query, func(r persist.Row, d *dependent) error { return r.Scan(&d.Kind, &d.Name) })
}
