package faults

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

type cluster struct {
	*testbed.RedisCluster
	t *testing.T
}

func newClusterRig(t *testing.T) (*rig, cluster) {
	c := cluster{testbed.Cluster(t, "--requirepass", redisPassword, "--masterauth", redisPassword), t}
	return &rig{T: t, redisURL: c.URL, databaseURL: testbed.Database(t)}, c
}

// primaries waits until the nodes agree and each primary has its replica.
func (c cluster) primaries() (primaries []*testbed.RedisServer) {
	c.t.Helper()
	testbed.Eventually(c.t, "a settled cluster", func() bool {
		primaries = nil
		for _, node := range c.Nodes {
			healthy := node.Says("cluster_state:ok", "CLUSTER", "INFO") && !node.Says(",fail", "CLUSTER", "NODES")
			if !healthy || owners(node) != owners(c.Nodes[0]) {
				return false
			}
			if node.IsPrimary() {
				primaries = append(primaries, node)
			} else if !node.IsReplica() {
				return false
			}
		}
		return len(primaries) == 3
	})
	return primaries
}

// owners describes which port serves each range of slots, as a node sees it.
func owners(node *testbed.RedisServer) (text string) {
	for _, slots := range node.Do("CLUSTER", "SLOTS").([]any) {
		slots := slots.([]any)
		text += fmt.Sprintln(slots[0], slots[1], slots[2].([]any)[1])
	}
	return text
}

// moveSlot moves a slot key by key, as resharding does, with a pause before
// and after the first.
func (c cluster) moveSlot(slot any, from, to *testbed.RedisServer, pause func()) {
	primaries := c.primaries()
	fromID, toID := from.Do("CLUSTER", "MYID"), to.Do("CLUSTER", "MYID")
	to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", fromID)
	from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", toID)
	pause()
	for moved := 0; ; moved++ {
		keys := from.Do("CLUSTER", "GETKEYSINSLOT", slot, 1).([]any)
		if len(keys) == 0 {
			break
		}
		from.Do("MIGRATE", "127.0.0.1", testbed.Port(to.Addr), keys[0], 0, 10_000, "AUTH", redisPassword)
		if moved == 0 {
			pause()
		}
	}
	for _, node := range slices.Concat([]*testbed.RedisServer{to, from}, primaries) {
		node.Do("CLUSTER", "SETSLOT", slot, "NODE", toID)
	}
}
