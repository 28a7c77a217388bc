package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// PostgresServer is a Postgres of one test's own. Kill is an immediate
// shutdown, which the next start recovers from as from a crash.
type PostgresServer struct {
	*Process
	// URL names the database "postgres", as a superuser with no password.
	URL, Addr string
}

var shared struct {
	sync.Mutex
	server    *PostgresServer
	release   func()
	databases int
}

// Database returns the URL of a new, empty database on a server that the tests
// of this binary share.
func Database(t testing.TB) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		addr, release := reserve(t)
		server := newPostgres(t, addr, "max_connections=400")
		server.initialize()
		server.Start()
		shared.server = server
		shared.release = release
	}
	shared.databases++
	name := fmt.Sprintf("test%d", shared.databases)
	server := shared.server
	Must(t, execute(server.URL, "CREATE DATABASE "+name))
	t.Cleanup(func() {
		if err := execute(server.URL, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Log("dropping the test's database:", err)
		}
	})
	return databaseURL(server.Addr, name)
}

func stopSharedPostgres() {
	if shared.server != nil {
		shared.server.Kill()
		shared.release()
	}
}

// Postgres starts a server. Settings are "name=value"; fsync is off unless they
// turn it on, since no test cuts the machine's power.
func Postgres(t testing.TB, settings ...string) *PostgresServer {
	t.Helper()
	p := newPostgres(t, FreeAddr(t), settings...)
	p.own()
	p.initialize()
	p.Start()
	return p
}

// Postgres17 starts a server of version 17 or later, whose programs are in the folder
// $HOTLEDGER_TEST_POSTGRES17. Without that the test is skipped.
func Postgres17(t testing.TB) *PostgresServer {
	t.Helper()
	programs := os.Getenv("HOTLEDGER_TEST_POSTGRES17")
	if programs == "" {
		t.Skip("skipped: HOTLEDGER_TEST_POSTGRES17 does not name the bin folder of Postgres 17 or later")
	}
	p := newPostgres(t, FreeAddr(t))
	p.program = filepath.Join(programs, "postgres")
	p.own()
	p.initdb(filepath.Join(programs, "initdb"))
	p.Start()
	return p
}

func (p *PostgresServer) initdb(program string) {
	p.t.Helper()
	p.tool(program, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
}

func newPostgres(t testing.TB, addr string, settings ...string) *PostgresServer {
	t.Helper()
	p := &PostgresServer{Addr: addr, URL: databaseURL(addr, "postgres")}
	p.Process = newProcess(t, Need(t, "postgres"), func() bool { return execute(p.URL, "SELECT 1") == nil })
	p.fatal = syscall.SIGQUIT
	p.dropRoot()
	p.Args = []string{"-D", "data", "-h", "127.0.0.1", "-p", Port(addr), "-k", "", "-c", "fsync=off"}
	for _, setting := range settings {
		p.Args = append(p.Args, "-c", setting)
	}
	return p
}

// pristine holds the files of a server that has never run.
var pristine struct {
	sync.Mutex
	dir string
}

// initialize gives the server its files. A copy takes a tenth of the time of initdb.
func (p *PostgresServer) initialize() {
	p.t.Helper()
	pristine.Lock()
	defer pristine.Unlock()
	if pristine.dir == "" {
		maker := newPostgres(p.t, p.Addr)
		maker.initdb("initdb")
		pristine.dir = filepath.Join(maker.dir, "data")
	}
	p.tool("cp", "-a", pristine.dir, "data")
}

// tool runs a program in the server's directory, as the server's user.
func (p *PostgresServer) tool(program string, args ...string) {
	p.t.Helper()
	cmd := exec.Command(Need(p.t, program), args...)
	cmd.Dir = p.dir
	cmd.SysProcAttr = attributes(p.user, syscall.SIGKILL)
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// Stop is a fast shutdown: SIGTERM would wait for every client to leave.
func (p *PostgresServer) Stop() int {
	p.t.Helper()
	p.Signal(syscall.SIGINT)
	return p.Wait()
}

// Pause freezes the server and each of its backends.
func (p *PostgresServer) Pause() {
	p.t.Helper()
	p.Process.Pause()
	// A frozen server neither forks nor reaps, so these ids stay its children's.
	children, err := exec.Command(Need(p.t, "pgrep"), "-P", strconv.Itoa(p.PID())).Output()
	Must(p.t, err)
	for _, child := range strings.Fields(string(children)) {
		pid, err := strconv.Atoi(child)
		Must(p.t, err)
		_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have ended meanwhile
		p.frozen = append(p.frozen, pid)
	}
}

// Backup copies the server's files, stopping it meanwhile. restore kills the
// server and starts it from that copy.
func (p *PostgresServer) Backup() (restore func()) {
	p.t.Helper()
	dir, err := os.MkdirTemp(p.dir, "backup-")
	Must(p.t, err)
	data := filepath.Join(p.dir, "data")
	backup := filepath.Join(dir, "data")
	p.Stop()
	Must(p.t, exec.Command("cp", "-a", data, backup).Run())
	p.Start()
	return func() {
		p.t.Helper()
		p.Kill()
		Must(p.t, os.RemoveAll(data))
		Must(p.t, os.Rename(backup, data))
		p.Start()
	}
}

// PgBouncer starts a pooler in transaction mode and returns the URL that
// reaches the database through it. Settings are lines of its configuration.
func PgBouncer(t testing.TB, database string, settings ...string) string {
	t.Helper()
	config, err := pgx.ParseConfig(database)
	Must(t, err)
	addr := FreeAddr(t)
	url := databaseURL(addr, config.Database)
	p := newProcess(t, Need(t, "pgbouncer"), func() bool { return execute(url, "SELECT 1") == nil })
	p.dropRoot()
	p.own()
	lines := append([]string{
		"[databases]",
		fmt.Sprintf("%s = host=%s port=%d user=%s", config.Database, config.Host, config.Port, config.User),
		"[pgbouncer]", "listen_addr = 127.0.0.1", "listen_port = " + Port(addr),
		"unix_socket_dir =", "auth_type = any", "pool_mode = transaction",
	}, settings...)
	p.Args = []string{filepath.Join(p.dir, "pgbouncer.ini")}
	Must(t, os.WriteFile(p.Args[0], []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	p.Start()
	return url
}

// dropRoot has the process run as nobody: Postgres and PgBouncer refuse root.
func (p *Process) dropRoot() {
	p.t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	nobody, err := user.Lookup("nobody")
	Must(p.t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	Must(p.t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	Must(p.t, err)
	Must(p.t, os.Chown(p.dir, uid, gid))
	p.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func databaseURL(addr, name string) string {
	return fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", addr, name)
}

// execute runs a statement that belongs to no test's context, such as one that cleans up.
func execute(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return TryExec(ctx, url, statement)
}
