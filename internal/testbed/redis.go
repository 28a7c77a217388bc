package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// RedisServer is a redis-server of one test's own.
type RedisServer struct {
	*Process
	URL, Addr string
	// Dir holds its snapshot and append-only files.
	Dir string

	password string
}

// Redis starts a server that persists nothing unless args, which are
// redis-server's own ("--appendonly", "yes"), say so.
func Redis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	r := newRedis(t)
	r.Args = append([]string{
		"--bind", "127.0.0.1", "--port", Port(r.Addr), "--save", "", "--repl-diskless-sync-delay", "0",
	}, args...)
	if i := slices.Index(args, "--requirepass"); i >= 0 {
		r.password = args[i+1]
		r.URL = fmt.Sprintf("redis://:%s@%s", r.password, r.Addr)
	}
	r.Start()
	return r
}

// Sentinel starts a Sentinel from the given lines of configuration.
func Sentinel(t testing.TB, config ...string) *RedisServer {
	t.Helper()
	r := newRedis(t)
	for _, line := range config {
		if password, ok := strings.CutPrefix(line, "requirepass "); ok {
			r.password = password
		}
	}
	file := filepath.Join(r.Dir, "sentinel.conf")
	Must(t, os.WriteFile(file, []byte(strings.Join(config, "\n")+"\n"), 0o600))
	r.Args = []string{file, "--sentinel", "--bind", "127.0.0.1", "--port", Port(r.Addr)}
	r.Start()
	return r
}

func newRedis(t testing.TB) *RedisServer {
	t.Helper()
	program := Need(t, "redis-server")
	r := &RedisServer{Addr: FreeAddr(t)}
	r.Process = newProcess(t, program, func() bool {
		if !accepts(r.Addr) {
			return false
		}
		_, err := r.Try("PING")
		return err == nil
	})
	r.URL = "redis://" + r.Addr
	r.Dir = r.dir
	r.own()
	return r
}

// Try runs one command on a new connection, so that it is unaffected by
// restarts. A map comes back as a flat list.
func (r *RedisServer) Try(command ...any) (any, error) {
	client := redis.NewClient(&redis.Options{
		Addr: r.Addr, Password: r.password, Protocol: 2, DisableIdentity: true,
		MaxRetries: -1, ReadTimeout: 20 * time.Second,
	})
	defer client.Close()
	return client.Do(context.Background(), command...).Result()
}

// Do is Try for a command that must succeed.
func (r *RedisServer) Do(command ...any) any {
	r.t.Helper()
	reply, err := r.Try(command...)
	if err != nil {
		r.t.Fatalf("redis %s: %v: %v", r.Addr, command, err)
	}
	return reply
}

// Says reports whether a command succeeds with a reply that contains text.
func (r *RedisServer) Says(text string, command ...any) bool {
	reply, err := r.Try(command...)
	return err == nil && strings.Contains(fmt.Sprint(reply), text)
}

// IsPrimary reports whether the server is running and takes itself for a primary.
func (r *RedisServer) IsPrimary() bool {
	return r.Running() && r.Says("role:master", "INFO", "replication")
}

// IsReplica reports whether the server is a replica with a live link.
func (r *RedisServer) IsReplica() bool {
	return r.Running() && r.Says("master_link_status:up", "INFO", "replication")
}
