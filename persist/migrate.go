package persist

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// Schema is the number of the last migration.
const Schema = 3

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("run a later release")

// Option changes how a database is opened.
type Option func(*options)

type options struct{ spareInstances, unmigrated bool }

// SpareInstances refuses to migrate under running instances, which could then no
// longer commit. It is for commands that are not themselves the upgrade.
func SpareInstances(o *options) { o.spareInstances = true }

// CheckSchema fails if a later release has migrated the database.
func (db *DB) CheckSchema(ctx context.Context) error {
	var stored int64
	if err := db.From(ctx, "hotledger_migrations", "max(version_id)").Row().Scan(&stored); err != nil {
		return err
	}
	return checkSchema(stored)
}

func checkSchema(stored int64) error {
	if stored > Schema {
		return fmt.Errorf("the database has schema %d, and this release knows only %d; %w", stored, Schema, ErrNewerSchema)
	}
	return nil
}

func (db *DB) migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB, chosen []Option) error {
	var o options
	for _, choose := range chosen {
		choose(&o)
	}
	if o.unmigrated {
		return nil
	}
	files, err := fs.Sub(migrations, "migrations/"+db.Kind())
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName("hotledger_migrations"))
	if err != nil {
		return err
	}
	// The lock is a transaction's, since PgBouncer breaks the session locks of goose.
	err = db.dialect.exclusive(ctx, "migrations", func() error {
		stored, _, err := provider.GetVersions(ctx)
		if err == nil && stored >= Schema {
			return checkSchema(stored)
		}
		if err == nil && stored > 0 && o.spareInstances {
			if err := db.refuseInstances(ctx); err != nil {
				return err
			}
		}
		if err == nil {
			_, err = provider.Up(ctx)
		}
		if err != nil {
			return fmt.Errorf("cannot set up the database's tables; if this role may not create them, run hotledger migrate as one that may: %w", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return db.findOldKeys(ctx)
}

// findOldKeys is called again wherever a copy may have ended since the database was opened.
func (db *DB) findOldKeys(ctx context.Context) error {
	var some bool
	err := db.Raw(ctx, "SELECT EXISTS (SELECT 1 FROM operations)").Row().Scan(&some)
	if some && !db.oldKeys {
		db.oldKeys = true
	}
	return err
}

func (db *DB) refuseInstances(ctx context.Context) error {
	id, err := db.RunningInstance(ctx, time.Now)
	if id != "" {
		return fmt.Errorf("instance %s runs an earlier release; upgrade the instances first, or use that release's command", id)
	}
	return err
}
