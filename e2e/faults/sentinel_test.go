package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

const (
	redisPassword    = "redis-secret"
	sentinelPassword = "sentinel-secret"
)

// sentinelSet is a primary, a replica and three Sentinels. Each node announces
// the address of a proxy, so that the instances are sent through it.
type sentinelSet struct {
	t         *testing.T
	nodes     []*testbed.RedisServer
	proxies   []*proxy
	sentinels []*testbed.RedisServer
}

func newSentinelSet(t *testing.T) *sentinelSet {
	s := &sentinelSet{t: t}
	for range 2 {
		node := testbed.Redis(t, "--requirepass", redisPassword, "--masterauth", redisPassword)
		p := newProxy(t, node.Addr, false)
		node.Args = append(node.Args, "--replica-announce-port", testbed.Port(p.addr))
		node.Do("CONFIG", "SET", "replica-announce-port", testbed.Port(p.addr))
		s.nodes, s.proxies = append(s.nodes, node), append(s.proxies, p)
	}
	s.nodes[1].Do("REPLICAOF", "127.0.0.1", testbed.Port(s.proxies[0].addr))
	for range 3 {
		s.sentinels = append(s.sentinels, testbed.Sentinel(t,
			"requirepass "+sentinelPassword,
			"sentinel monitor ledger 127.0.0.1 "+testbed.Port(s.proxies[0].addr)+" 2",
			"sentinel auth-pass ledger "+redisPassword,
			"sentinel down-after-milliseconds ledger 1000",
			"sentinel failover-timeout ledger 2000",
		))
	}
	for _, sentinel := range s.sentinels {
		hurry(sentinel)
	}
	s.settle()
	return s
}

// hurry shortens a Sentinel's timers, which would make each failover take ten
// seconds or more.
func hurry(sentinel *testbed.RedisServer) {
	sentinel.Do(
		"SENTINEL",
		"DEBUG",
		"info-period",
		300,
		"ping-period",
		200,
		"publish-period",
		400,
		"ask-period",
		200,
		"tilt-period",
		1000,
	)
}

func (s *sentinelSet) url(addrs ...string) string {
	if addrs == nil {
		for _, sentinel := range s.sentinels {
			addrs = append(addrs, sentinel.Addr)
		}
	}
	return fmt.Sprintf("redis+sentinel://:%s@%s?master_name=ledger&password=%s&addr=%s",
		sentinelPassword, addrs[0], redisPassword, strings.Join(addrs[1:], "&addr="))
}

// elected returns the node that a Sentinel sends clients to.
func (s *sentinelSet) elected(sentinel *testbed.RedisServer) int {
	port := sentinel.Do("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "ledger").([]any)[1]
	return slices.IndexFunc(s.proxies, func(p *proxy) bool { return testbed.Port(p.addr) == port })
}

// settle waits until the set could fail over again, and returns its primary.
func (s *sentinelSet) settle() (primary *testbed.RedisServer) {
	s.t.Helper()
	testbed.Eventually(s.t, "the Sentinels to agree on a primary with a replica", func() bool {
		n := s.elected(s.sentinels[0])
		for _, sentinel := range s.sentinels {
			if s.elected(sentinel) != n || !sentinel.Says(" flags master link", "SENTINEL", "MASTER", "ledger") ||
				!sentinel.Says("num-other-sentinels 2", "SENTINEL", "MASTER", "ledger") ||
				!sentinel.Says("master-link-status ok", "SENTINEL", "REPLICAS", "ledger") {
				return false
			}
		}
		primary = s.nodes[n]
		return primary.IsPrimary() && s.nodes[1-n].IsReplica()
	})
	return primary
}

func (s *sentinelSet) primaries() []*testbed.RedisServer { return []*testbed.RedisServer{s.settle()} }

func (s *sentinelSet) other(node *testbed.RedisServer) *testbed.RedisServer {
	return s.nodes[1-slices.Index(s.nodes, node)]
}

// awaitPromotion waits until some Sentinel sends clients to the node.
func (s *sentinelSet) awaitPromotion(node *testbed.RedisServer, prod func()) {
	s.t.Helper()
	testbed.Eventually(s.t, "a failover", func() bool {
		if slices.ContainsFunc(
			s.sentinels,
			func(sentinel *testbed.RedisServer) bool { return s.nodes[s.elected(sentinel)] == node },
		) {
			return true
		}
		prod()
		return false
	})
}

// cutReplication leaves the replica running, and ever staler.
func cutReplication(primary, replica *testbed.RedisServer) (mend func()) {
	replica.Do("CONFIG", "SET", "masterauth", "wrong")
	primary.Do("CLIENT", "KILL", "TYPE", "replica")
	return func() { replica.Do("CONFIG", "SET", "masterauth", redisPassword) }
}
