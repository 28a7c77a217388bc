package doctor

import (
	"context"
	"strings"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Commits set plan_cache_mode, which came with Postgres 12. The tests run on 15.
const oldestPostgres, supportedPostgres = 12, 15

func (c *checkup) checkServer(ctx context.Context) (err error) {
	if c.server, err = c.DB.Server(ctx); err != nil {
		return err
	}
	s := &c.server
	if major := s.Version / 10000; major < supportedPostgres {
		level := Warning
		if major < oldestPostgres {
			level = Fatal
		}
		c.find(level, "version", "upgrade it", "Postgres is at version %d, and hotledger supports %d or later", major, supportedPostgres)
	}
	if s.Encoding != "UTF8" {
		c.find(Warning, "encoding", "dump the ledger, and restore it into a database with ENCODING 'UTF8'",
			"the database's encoding is %s, in which Postgres cannot read all metadata as JSON", s.Encoding)
	}
	for setting := range strings.FieldsSeq(s.Off) {
		harm := "a loss of power can destroy acknowledged writes"
		if setting == "autovacuum" {
			harm = "the rows of hot accounts grow until writes are slow"
		}
		c.find(Warning, "durability", "set "+setting+" = on", "Postgres has %s off, so %s", setting, harm)
	}
	if s.ReadOnly {
		c.find(Warning, "read_only", "give --postgres the primary, and turn default_transaction_read_only off", "Postgres takes no writes")
	}
	if s.Ahead.Abs() > drift {
		c.find(Warning, "clock", mendClocks, "Postgres's clock is %s", apart(s.Ahead))
	}
	return nil
}

func (c *checkup) checkRights(ctx context.Context) error {
	missing, err := c.DB.MissingRights(ctx)
	if len(missing) == 0 {
		return err
	}
	level, named := Warning, make([]string, len(missing))
	for i, right := range missing {
		if named[i] = right.Privilege + " on " + right.Table; right.Vital {
			level = Fatal
		}
	}
	c.find(level, "rights", "as the tables' owner, run hotledger migrate --grant "+c.server.Role,
		"the role %s lacks %s", c.server.Role, strings.Join(named, ", "))
	return nil
}

func (c *checkup) checkSchema(ctx context.Context) (err error) {
	if c.schema, err = c.DB.StoredSchema(ctx); err != nil {
		return err
	}
	switch {
	case c.schema == persist.Schema:
		c.cursors, err = c.DB.Cursors(ctx)
	case c.schema > persist.Schema:
		c.find(Fatal, "schema", "run a later release", "the database has schema %d, and this release knows only %d", c.schema, persist.Schema)
	case c.server.Role != "" && !c.server.MayMigrate:
		c.find(Fatal, "schema", "as a role that may, run hotledger migrate --grant "+c.server.Role,
			"the database has schema %d of %d, and the role %s may not create or change its tables", c.schema, persist.Schema, c.server.Role)
	case c.schema > 0:
		c.find(Note, "schema", "back it up first, since only a restore leads back",
			"the database has schema %d, which the first instance of this release changes to %d", c.schema, persist.Schema)
	}
	return err
}

func (c *checkup) known() bool { return c.schema > 0 && c.schema <= persist.Schema }

func (c *checkup) checkTime(ctx context.Context) error {
	if !c.known() {
		return nil
	}
	at, err := c.DB.LatestTime(ctx, c.schema)
	if latest := journal.Time(at); time.Until(latest) > cache.MaxSkew {
		c.find(Warning, "time", "if this host's clock is right, stop every instance and run hotledger mend-time",
			"the ledger's time stands still at %s, so rate limits, caps and holds go wrong until then", latest.Format(time.RFC3339))
	}
	return err
}

func (c *checkup) checkMonths(ctx context.Context) error {
	if c.schema != persist.Schema || c.Starting && c.server.MayAddMonths {
		return nil
	}
	now := time.Now()
	end, err := c.DB.MonthsEnd(ctx, now)
	if err == nil && end.Before(now.AddDate(0, persist.MonthsAhead-1, 0)) {
		c.find(Warning, "months", "as the tables' owner, run hotledger migrate --grant "+c.server.Role,
			"there is no partition for %s, and writes stop in a month that cannot be given one", end.Format("2006-01"))
	}
	return err
}

func (c *checkup) checkDependents(ctx context.Context) error {
	if !c.known() {
		return nil
	}
	dependents, err := c.DB.Dependents(ctx, c.schema)
	when := "reads"
	if c.schema < persist.Schema {
		when = "will, after the upgrade, read"
	}
	for _, d := range dependents {
		if d.Kind == "publication" {
			c.find(Note, "dependents", "give its subscribers the table runs and the view entries, as docs/upgrade.md shows",
				"the publication %s %s the table runs, where a row has many entries", d.Name, when)
		} else {
			c.find(Warning, "dependents", "once the database is upgraded, create it again on the view entries",
				"the %s %s %s the table runs, and takes a row of many entries for one", d.Kind, d.Name, when)
		}
	}
	return err
}
