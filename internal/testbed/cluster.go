package testbed

import (
	"fmt"
	"testing"
)

// RedisCluster is a Redis Cluster of three primaries, each with a replica.
type RedisCluster struct {
	URL string
	// Nodes starts with the three that were primaries at first.
	Nodes []*RedisServer
}

// Cluster starts a cluster and waits until it could survive a primary's death.
// Every node gets args.
func Cluster(t testing.TB, args ...string) *RedisCluster {
	t.Helper()
	const primaries, slots = 3, 16384
	c := &RedisCluster{}
	for i := range 2 * primaries {
		bus := Port(FreeAddr(t))
		node := Redis(t, append([]string{
			"--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", "2000",
			"--cluster-replica-validity-factor", "0", "--cluster-allow-replica-migration", "no",
			// A replica that has received nothing yet is not offered to clients.
			"--repl-ping-replica-period", "1",
		}, args...)...)
		node.Do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		if i < primaries {
			node.Do("CLUSTER", "ADDSLOTSRANGE", i*slots/primaries, (i+1)*slots/primaries-1)
		}
		for _, other := range c.Nodes {
			other.Do("CLUSTER", "MEET", "127.0.0.1", Port(node.Addr), bus)
		}
		c.Nodes = append(c.Nodes, node)
	}
	for i, replica := range c.Nodes[primaries:] {
		id := c.Nodes[i].Do("CLUSTER", "MYID")
		Eventually(t, "a replica to meet its primary", func() bool {
			return replica.Says("OK", "CLUSTER", "REPLICATE", id)
		})
	}
	for i, replica := range c.Nodes[primaries:] {
		Eventually(t, "a replica to be in step", replica.IsReplica)
		primary := c.Nodes[i].Do("CLUSTER", "MYID")
		id := fmt.Sprint(replica.Do("CLUSTER", "MYID"))
		for _, node := range c.Nodes {
			Eventually(t, "the cluster to agree", func() bool {
				return node.Says("cluster_state:ok", "CLUSTER", "INFO") && node.Says(id, "CLUSTER", "REPLICAS", primary)
			})
		}
	}
	c.URL = fmt.Sprintf("redis+cluster://%s?addr=%s&addr=%s", c.Nodes[0].Addr, c.Nodes[1].Addr, c.Nodes[2].Addr)
	if password := c.Nodes[0].password; password != "" {
		c.URL = "redis+cluster://:" + password + "@" + c.URL[len("redis+cluster://"):]
	}
	return c
}
