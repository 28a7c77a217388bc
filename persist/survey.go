package persist

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// The reads here change nothing, and work on a database of any schema or none.

// Unmigrated opens a database as it is. Only the reads of this file are sure to work on it.
func Unmigrated(o *options) { o.unmigrated = true }

// OpenUnmigrated is OpenBeside with Unmigrated.
func OpenUnmigrated(ctx context.Context, dir string) (*DB, error) {
	return openFile(ctx, dir, Unmigrated)
}

// Unfit is the error of Open for a database that would wedge or split the ledger.
type Unfit struct{ Check, Problem, Mend string }

func (u *Unfit) Error() string { return u.Problem + "; " + u.Mend }

// Server is how Postgres is set up for this role.
type Server struct {
	// Version is server_version_num.
	Version                int
	Role, Schema, Encoding string
	// Off has those of fsync, full_page_writes and autovacuum that are off, split by spaces.
	Off      string
	ReadOnly bool
	// MayMigrate says that the role may create tables, and owns those that there are.
	MayMigrate, MayAddMonths bool
	// Ahead is how far the server's clock is ahead of this host's.
	Ahead time.Duration
}

// Server asks Postgres about itself.
func (db *DB) Server(ctx context.Context) (s Server, err error) {
	var clock time.Time
	asked := time.Now()
	err = db.Raw(ctx, `SELECT current_setting('server_version_num')::integer, quote_ident(current_user),
		COALESCE(current_schema(), ''), current_setting('server_encoding'),
		COALESCE((SELECT string_agg(name, ' ') FROM pg_settings WHERE name IN ('fsync', 'full_page_writes', 'autovacuum') AND setting = 'off'), ''),
		current_setting('transaction_read_only') = 'on',
		COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false) AND has_database_privilege(current_database(), 'TEMPORARY')
			AND COALESCE((SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = `+ownTable("'accounts'")+`), true),
		COALESCE(has_function_privilege(to_regproc('add_entries_month'), 'EXECUTE'), true), clock_timestamp()`).
		Row().Scan(&s.Version, &s.Role, &s.Schema, &s.Encoding, &s.Off, &s.ReadOnly, &s.MayMigrate, &s.MayAddMonths, &clock)
	s.Ahead = max(0, time.Until(clock)) + min(0, clock.Sub(asked))
	return s, err
}

// ownTable is the SQL for the table of a name in the ledger's schema, or null.
func ownTable(name string) string {
	return "to_regclass(quote_ident(current_schema()) || '.' || " + name + ")"
}

// StoredSchema returns the number of the last migration that the database has had, or zero.
func (db *DB) StoredSchema(ctx context.Context) (stored int64, err error) {
	exists := "SELECT " + ownTable("'hotledger_migrations'") + " IS NOT NULL"
	if db.Kind() == "sqlite" {
		exists = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'hotledger_migrations')"
	}
	var migrated bool
	if err = db.Raw(ctx, exists).Row().Scan(&migrated); migrated {
		err = db.From(ctx, "hotledger_migrations", "COALESCE(max(version_id), 0)").Row().Scan(&stored)
	}
	return stored, err
}

// LatestTime returns the time of the last record of any partition, in a database of that schema.
func (db *DB) LatestTime(ctx context.Context, schema int64) (at int64, err error) {
	table := "partitions"
	if schema == 1 {
		table = "cursors"
	}
	err = db.From(ctx, table, "COALESCE(max(at), 0)").Row().Scan(&at)
	return at, err
}

// MonthsEnd returns the first time from now on that has no partition of runs. SQLite needs none, and gives zero.
func (db *DB) MonthsEnd(ctx context.Context, now time.Time) (time.Time, error) {
	if db.Kind() != "postgres" {
		return time.Time{}, nil
	}
	months, err := db.Months(ctx)
	end, _ := ledger.Month.Window(now, time.UTC)
	for _, month := range months {
		if month.Equal(end) {
			end = end.AddDate(0, 1, 0)
		}
	}
	return end, err
}

// Dependent is something of an analyst's that reads the rows of the table which format 1 calls entries, and format 2 runs.
type Dependent struct {
	// Kind is view, materialized view or publication.
	Kind, Name string
}

// Dependents lists those that take a run for one entry, or will once the database is migrated. A view
// that reads the column count knows better, and the migration moves the plain views that its role owns.
func (db *DB) Dependents(ctx context.Context, schema int64) ([]Dependent, error) {
	table := "runs"
	if schema == 1 {
		table = "entries"
	}
	return Collect(db.Raw(ctx, `WITH root AS (SELECT `+ownTable("?")+` AS id),
		tables AS (SELECT relid FROM root, pg_partition_tree(root.id))
		SELECT CASE v.relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END, v.oid::regclass::text
		FROM root, pg_depend d JOIN pg_rewrite w ON w.oid = d.objid JOIN pg_class v ON v.oid = w.ev_class
			LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
		WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid IN (SELECT * FROM tables)
			AND NOT (? AND v.relkind = 'v' AND d.refobjid = root.id AND pg_has_role(v.relowner, 'USAGE'))
		GROUP BY v.oid, v.relkind HAVING count(*) FILTER (WHERE a.attname = 'count') = 0
		UNION SELECT 'publication', quote_ident(p.pubname) FROM pg_publication_tables p
		WHERE p.schemaname = current_schema() AND `+ownTable("quote_ident(p.tablename)")+` IN (SELECT * FROM tables)
		ORDER BY 1, 2`, table, schema == 1), func(r Row, d *Dependent) error { return r.Scan(&d.Kind, &d.Name) })
}
