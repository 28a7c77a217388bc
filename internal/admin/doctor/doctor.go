// Package doctor checks a deployment, changes nothing, and says how to mend what it finds.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Level is how much a finding matters.
type Level string

const (
	// Fatal is sure to lose or wedge data, so no instance starts with it.
	Fatal Level = "fatal"
	// Warning may lose data or stop writes.
	Warning Level = "warning"
	// Note may be as the operator means it to be.
	Note Level = "note"
)

// Finding is one thing to mend.
type Finding struct {
	Level   Level  `json:"level"`
	Check   string `json:"check"`
	Problem string `json:"problem"`
	Mend    string `json:"mend"`
}

func (f Finding) String() string { return f.Problem + "; " + f.Mend }

// Deployment is what is checked.
type Deployment struct {
	// DB may be unmigrated.
	DB    *persist.DB
	Redis *cache.Cache
	// Ack is the instances' default.
	Ack ledger.Ack
	// Starting leaves out what an instance mends or reports by itself.
	Starting bool
}

type checkup struct {
	*Deployment
	findings []Finding
	// schema is that of the database.
	schema int64
	// cursors are read only if the schema is this release's.
	cursors []journal.Cursor
	server  server
}

// Check runs every check. One that cannot be made is a warning.
func (d *Deployment) Check(ctx context.Context) []Finding {
	c := &checkup{Deployment: d, findings: []Finding{}}
	postgres, redis := d.DB.Kind() == "postgres", !d.Redis.Embedded()
	for _, step := range []struct {
		name    string
		applies bool
		run     func(context.Context) error
	}{
		{"postgres", postgres, c.checkServer},
		{"rights", postgres, c.checkRights},
		{"schema", true, c.checkSchema},
		{"time", true, c.checkTime},
		{"low_balance", true, c.checkLowBalances},
		{"posting", true, c.checkPostings},
		{"months", postgres, c.checkMonths},
		{"bounds", postgres, c.checkBounds},
		{"rights", postgres, c.checkPublicRights},
		{"dependents", postgres, c.checkDependents},
		{"redis", redis, c.checkNodes},
		{"rights", redis, c.checkCommands},
		{"halted", redis && !d.Starting, c.checkPartitions},
	} {
		if !step.applies {
			continue
		}
		if err := step.run(ctx); err != nil {
			c.report(Finding{
				Level:   Warning,
				Check:   step.name,
				Problem: fmt.Sprintf("the check of %s failed: %v", step.name, err),
				Mend:    "mend that, and run hotledger doctor",
			})
		}
	}
	return c.findings
}

// report adds a finding, unless another node or partition has shown it already.
func (c *checkup) report(finding Finding) {
	if !slices.Contains(c.findings, finding) {
		c.findings = append(c.findings, finding)
	}
}

// drift is more than two clocks differ when both are kept right.
const drift = 2 * time.Second

const mendClocks = "run NTP on every host"

// apart describes a clock's offset from this host's.
func apart(ahead time.Duration) string {
	if ahead < 0 {
		return (-ahead).Round(time.Second).String() + " behind this host's"
	}
	return ahead.Round(time.Second).String() + " ahead of this host's"
}
