package persist

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// Schema is the number of the last migration.
const Schema = 3

const migrationsTable = "hotledger_migrations"

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("run a later release")

// Option changes how a database is opened.
type Option func(*options)

type options struct{ unmigrated bool }

// Unmigrated opens a database as it is, with any schema or none. It is for looking only.
func Unmigrated(o *options) { o.unmigrated = true }

func optionsOf(chosen []Option) options {
	var o options
	for _, choose := range chosen {
		choose(&o)
	}
	return o
}

// StoredSchema returns the number of the last migration that the database has had, or zero.
func (db *DB) StoredSchema(ctx context.Context) (int64, error) {
	tableExists := "SELECT " + OwnTable("?") + " IS NOT NULL"
	if db.Kind() == "sqlite" {
		tableExists = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ?)"
	}
	var migrated bool
	err := db.Raw(ctx, tableExists, migrationsTable).Row().Scan(&migrated)
	if !migrated {
		return 0, err
	}
	return db.lastMigration(ctx)
}

func (db *DB) lastMigration(ctx context.Context) (stored int64, err error) {
	err = db.From(ctx, migrationsTable, "COALESCE(max(version_id), 0)").Row().Scan(&stored)
	return stored, err
}

// CheckSchema fails if a later release has migrated the database.
func (db *DB) CheckSchema(ctx context.Context) error {
	stored, err := db.lastMigration(ctx)
	if err != nil {
		return err
	}
	return refuseNewer(stored)
}

func refuseNewer(stored int64) error {
	if stored > Schema {
		return fmt.Errorf("the database has schema %d, and this release knows only %d; %w",
			stored, Schema, ErrNewerSchema)
	}
	return nil
}

func (db *DB) migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations/"+db.Kind())
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName(migrationsTable))
	if err != nil {
		return err
	}
	// The lock is a transaction's, since PgBouncer breaks the session locks of goose.
	err = db.dialect.exclusive(ctx, "migrations", func() error { return db.migrateUp(ctx, provider) })
	if err != nil {
		return err
	}
	return db.findOldKeys(ctx)
}

func (db *DB) migrateUp(ctx context.Context, provider *goose.Provider) error {
	stored, err := db.StoredSchema(ctx)
	if err != nil {
		return err
	}
	if stored >= Schema {
		return refuseNewer(stored)
	}
	if stored > 0 {
		if err := db.refuseEarlierInstances(ctx); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	const insufficientPrivilege = "42501"
	if SQLState(err) == insufficientPrivilege {
		return fmt.Errorf("this role may not set up the tables; run hotledger migrate as one that may: %w", err)
	}
	if err != nil {
		return fmt.Errorf("cannot set up the database's tables: %w", err)
	}
	return nil
}

// refuseEarlierInstances keeps a migration from cutting off instances that are serving. One that
// is frozen goes unnoticed here, and so the migration itself takes its cursors away.
func (db *DB) refuseEarlierInstances(ctx context.Context) error {
	id, err := db.RunningInstance(ctx)
	if id != "" {
		return fmt.Errorf("instance %s runs an earlier release; stop every instance of it first, "+
			"or use that release's command", id)
	}
	return err
}

// findOldKeys notes whether the ledger has keys of format 1. It is called again wherever
// a copy may have brought some since the database was opened.
func (db *DB) findOldKeys(ctx context.Context) error {
	var some bool
	err := db.Raw(ctx, "SELECT EXISTS (SELECT 1 FROM operations)").Row().Scan(&some)
	if some && !db.oldKeys {
		db.oldKeys = true
	}
	return err
}
