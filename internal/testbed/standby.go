package testbed

import (
	"fmt"
	"strings"
)

// Standby starts a copy of the server that every commit must reach before it returns.
func (p *PostgresServer) Standby() *PostgresServer {
	p.t.Helper()
	standby := newPostgres(p.t, FreeAddr(p.t))
	standby.own()
	standby.tool(
		"pg_basebackup",
		"-D",
		"data",
		"-d",
		p.URL,
		"--write-recovery-conf",
		"--checkpoint=fast",
		"--no-sync",
		"--no-manifest",
	)
	standby.Start()
	p.Set("synchronous_standby_names", "*")
	p.await("the standby to be synchronous", "EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')")
	return standby
}

// Promote makes a standby a primary that waits for no standby of its own.
func (p *PostgresServer) Promote() {
	p.t.Helper()
	p.Set("synchronous_standby_names", "")
	Must(p.t, execute(p.URL, "SELECT pg_promote()"))
}

// Set changes a setting for all sessions, those that are open included.
func (p *PostgresServer) Set(name, value string) {
	p.t.Helper()
	literal := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	Must(p.t, execute(p.URL, "ALTER SYSTEM SET "+name+" = "+literal))
	Must(p.t, execute(p.URL, "SELECT pg_reload_conf()"))
	p.await(name+" to change", fmt.Sprintf("current_setting('%s') = %s", name, literal))
}

func (p *PostgresServer) await(what, condition string) {
	p.t.Helper()
	Eventually(p.t, what, func() bool { return execute(p.URL, "DO $$ BEGIN ASSERT "+condition+"; END $$") == nil })
}
