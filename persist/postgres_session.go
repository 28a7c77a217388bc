package persist

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// No result may depend on the defaults of the server, the database or the role. So each setting
// that could change one is named, either when a session starts or in the transaction that needs it.

// fixedSettings say how Postgres reads and writes times and literals. PgBouncer passes them on.
var fixedSettings = map[string]string{
	"datestyle":                   "ISO, MDY",
	"timezone":                    "UTC",
	"standard_conforming_strings": "on",
}

// defaultSettings hold unless the URL names others.
var defaultSettings = map[string]string{
	"application_name": "hotledger",
	"client_encoding":  "UTF8",
}

// Each of these is an expression that changes a setting until its transaction ends.
const (
	// waitForDiskAndStandby leaves only remote_apply as it is, which waits for more.
	waitForDiskAndStandby = `CASE WHEN current_setting('synchronous_commit') NOT IN ('on', 'remote_apply')
		THEN set_config('synchronous_commit', 'on', true) END`
	// liftTransactionTimeout does nothing before Postgres 17, which brought the setting. That
	// time-out ends the whole session, and our transactions have deadlines of their own.
	liftTransactionTimeout = `CASE WHEN current_setting('transaction_timeout', true) <> '0'
		THEN set_config('transaction_timeout', '0', true) END`
	liftStatementTimeout = "set_config('statement_timeout', '0', true)"
)

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can repeat the password.
		return nil, errors.New(
			"the Postgres URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, percent-encoded")
	}
	c := config.ConnConfig
	c.RuntimeParams = sessionSettings(c.RuntimeParams)
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = 5 * time.Second
	}
	// Of several hosts, the one that takes writes is wanted.
	isOtherHost := func(f *pgconn.FallbackConfig) bool { return f.Host != c.Host || f.Port != c.Port }
	if c.ValidateConnect == nil && slices.ContainsFunc(c.Fallbacks, isOtherHost) {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	c.OnNotice = noteWarning
	return config, nil
}

func sessionSettings(fromURL map[string]string) map[string]string {
	settings := maps.Clone(defaultSettings)
	for name, value := range fromURL {
		// Postgres ignores the case of a setting's name.
		settings[strings.ToLower(name)] = value
	}
	maps.Copy(settings, fixedSettings)
	return settings
}

// notDurable is where a connection keeps the warning that its commit did not wait for the standby.
const notDurable = "not durable"

// noteWarning keeps that warning, since to Postgres such a commit is no error. It logs all others.
func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	switch {
	case notice.SeverityUnlocalized != "WARNING":
	case notice.Routine == "SyncRepWaitForLSN":
		conn.CustomData()[notDurable] = notice.Message
	default:
		slog.Warn("Postgres warns", "message", notice.Message)
	}
}
