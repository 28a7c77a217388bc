package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Commits set plan_cache_mode, which came with Postgres 12. The tests run on 15.
const oldestPostgres, supportedPostgres = 12, 15

func (c *checkup) checkServer(ctx context.Context) (err error) {
	c.server, err = askServer(ctx, c.DB)
	if err != nil {
		return err
	}
	s := &c.server
	if major := s.Version / 10000; major < supportedPostgres {
		level := Warning
		if major < oldestPostgres {
			level = Fatal
		}
		c.report(Finding{
			Level: level,
			Check: "version",
			Problem: fmt.Sprintf("Postgres is at version %d, and hotledger supports %d or later",
				major, supportedPostgres),
			Mend: "upgrade it",
		})
	}
	if s.Encoding != "UTF8" {
		c.report(Finding{
			Level: Warning,
			Check: "encoding",
			Problem: fmt.Sprintf("the database's encoding is %s, in which Postgres cannot read all metadata as JSON",
				s.Encoding),
			Mend: "dump the ledger, and restore it into a database with ENCODING 'UTF8'",
		})
	}
	for setting := range strings.FieldsSeq(s.Off) {
		harm := "a loss of power can destroy acknowledged writes"
		if setting == "autovacuum" {
			harm = "the rows of hot accounts grow until writes are slow"
		}
		c.report(Finding{
			Level:   Warning,
			Check:   "durability",
			Problem: fmt.Sprintf("Postgres has %s off, so %s", setting, harm),
			Mend:    "set " + setting + " = on",
		})
	}
	if s.ReadOnly {
		c.report(Finding{
			Level:   Warning,
			Check:   "read_only",
			Problem: "Postgres takes no writes",
			Mend:    "give --postgres the primary, and turn default_transaction_read_only off",
		})
	}
	if s.Ahead.Abs() > drift {
		c.report(Finding{
			Level:   Warning,
			Check:   "clock",
			Problem: fmt.Sprintf("Postgres's clock is %s", apart(s.Ahead)),
			Mend:    mendClocks,
		})
	}
	return nil
}

func (c *checkup) checkRights(ctx context.Context) error {
	missing, err := missingRights(ctx, c.DB)
	if len(missing) == 0 {
		return err
	}
	level := Warning
	named := make([]string, len(missing))
	for i, right := range missing {
		named[i] = right.Privilege + " on " + right.Object
		if right.Vital {
			level = Fatal
		}
	}
	c.report(Finding{
		Level:   level,
		Check:   "rights",
		Problem: fmt.Sprintf("the role %s lacks %s", c.server.Role, strings.Join(named, ", ")),
		Mend:    "as the tables' owner, run hotledger migrate --grant " + c.server.Role,
	})
	return nil
}

func (c *checkup) checkSchema(ctx context.Context) (err error) {
	c.schema, err = c.DB.StoredSchema(ctx)
	if err != nil {
		return err
	}
	switch {
	case c.schema == persist.Schema:
		c.cursors, err = c.DB.Cursors(ctx)
	case c.schema > persist.Schema:
		c.report(Finding{
			Level: Fatal,
			Check: "schema",
			Problem: fmt.Sprintf("the database has schema %d, and this release knows only %d",
				c.schema, persist.Schema),
			Mend: "run a later release",
		})
	case c.server.Role != "" && !c.server.MayMigrate:
		c.report(Finding{
			Level: Fatal,
			Check: "schema",
			Problem: fmt.Sprintf(
				"the database has schema %d of %d, and the role %s may not create or change its tables",
				c.schema,
				persist.Schema,
				c.server.Role,
			),
			Mend: "as a role that may, run hotledger migrate --grant " + c.server.Role,
		})
	case c.schema > 0:
		c.report(Finding{
			Level: Note,
			Check: "schema",
			Problem: fmt.Sprintf("the database has schema %d, which the first instance of this release changes to %d",
				c.schema, persist.Schema),
			Mend: "back it up first, since only a restore leads back",
		})
	}
	return err
}

// known reports whether the database has a ledger that this release can read.
func (c *checkup) known() bool { return c.schema > 0 && c.schema <= persist.Schema }

func (c *checkup) checkTime(ctx context.Context) error {
	if !c.known() {
		return nil
	}
	if clock, err := c.DB.TestClock(ctx); err != nil || clock != nil {
		// A test clock is meant to be far from this host's.
		return err
	}
	at, err := c.DB.LatestTime(ctx, c.schema)
	if latest := journal.Time(at); time.Until(latest) > cache.MaxSkew {
		c.report(Finding{
			Level: Warning,
			Check: "time",
			Problem: fmt.Sprintf(
				"the ledger's time stands still at %s, so rate limits, caps and holds go wrong until then",
				latest.Format(time.RFC3339),
			),
			Mend: "if this host's clock is right, stop every instance and run hotledger mend-time",
		})
	}
	return err
}

func (c *checkup) checkMonths(ctx context.Context) error {
	if c.schema != persist.Schema || c.Starting && c.server.MayAddMonths {
		return nil
	}
	now := time.Now()
	end, err := c.DB.MonthsEnd(ctx, now)
	// For a moment after a month has begun, the last of those ahead is still to be made.
	thisMonth, _ := ledger.Month.Window(now, time.UTC)
	if err == nil && end.Before(thisMonth.AddDate(0, persist.MonthsAhead, 0)) {
		c.report(Finding{
			Level: Warning,
			Check: "months",
			Problem: fmt.Sprintf("there is no partition for %s, and writes stop in a month that cannot be given one",
				end.Format("2006-01")),
			Mend: "as the tables' owner, run hotledger migrate --grant " + c.server.Role,
		})
	}
	return err
}

// checkBounds finds the months whose tables an earlier release made some hours off. Only that
// release loses entries by it.
func (c *checkup) checkBounds(ctx context.Context) error {
	if !c.known() {
		return nil
	}
	months, err := c.DB.Months(ctx)
	level := Note
	mend := "nothing; hotledger retire goes by these bounds, and later months get right ones"
	if c.schema < persist.Schema {
		level = Warning
		mend = "retire nothing until you have upgraded, since the earlier release would drop entries with no archive"
	}
	for _, month := range months {
		if !month.IsExact() {
			c.report(Finding{
				Level: level,
				Check: "bounds",
				Problem: fmt.Sprintf("the table %s takes the entries from %s to %s, which is not just its month",
					month.Table, month.From.Format(time.RFC3339), month.To.Format(time.RFC3339)),
				Mend: mend,
			})
		}
	}
	return err
}

// checkPublicRights finds functions that any role may call, as after a restore without privileges.
func (c *checkup) checkPublicRights(ctx context.Context) error {
	if c.schema != persist.Schema {
		return nil
	}
	open, err := publicFunctions(ctx, c.DB)
	if len(open) > 0 {
		names := strings.Join(open, ", ")
		c.report(Finding{
			Level:   Warning,
			Check:   "rights",
			Problem: fmt.Sprintf("every role may call %s", names),
			Mend:    "as their owner, run REVOKE EXECUTE ON FUNCTION " + names + " FROM PUBLIC",
		})
	}
	return err
}

func (c *checkup) checkDependents(ctx context.Context) error {
	if !c.known() {
		return nil
	}
	dependents, err := dependentsOfRuns(ctx, c.DB, c.schema)
	when := "reads"
	if c.schema == 1 {
		when = "will, after the upgrade, read"
	}
	for _, d := range dependents {
		if d.Kind == "publication" {
			c.report(Finding{
				Level: Note,
				Check: "dependents",
				Problem: fmt.Sprintf("the publication %s %s the table runs, where a row has many entries",
					d.Name, when),
				Mend: "give its subscribers the table runs and the view entries, as docs/upgrade.md shows",
			})
		} else {
			c.report(Finding{
				Level: Warning,
				Check: "dependents",
				Problem: fmt.Sprintf("the %s %s %s the table runs, and takes a row of many entries for one",
					d.Kind, d.Name, when),
				Mend: "once the database is upgraded, create it again on the view entries",
			})
		}
	}
	return err
}
