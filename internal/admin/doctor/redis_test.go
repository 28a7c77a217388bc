package doctor

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/ledger"
)

func TestWhatARedisSaysOfItselfIsJudged(t *testing.T) {
	type info = map[string]string
	for _, c := range []struct {
		says  info
		ack   ledger.Ack
		ahead time.Duration
		want  string
	}{
		{want: "[]"},
		{says: info{"redis_version": "10.0.1"}, want: "[]"},
		{says: info{"redis_version": "6.2.14"}, want: "[warning version]"},
		{says: info{"redis_version": "6.0.20"}, want: "[fatal version]"},
		{says: info{"redis_version": ""}, want: "[note redis]"},
		{says: info{"maxmemory_policy": "volatile-lru"}, want: "[]"},
		{says: info{"maxmemory_policy": "allkeys-lru"}, want: "[warning eviction]"},
		{says: info{"used_memory": "89", "maxmemory": "100"}, want: "[]"},
		{says: info{"used_memory": "90", "maxmemory": "100"}, want: "[warning memory]"},
		{says: info{"aof_enabled": "0"}, ack: ledger.AckDatabase, want: "[]"},
		{says: info{"aof_enabled": "0"}, ack: ledger.AckJournal, want: "[warning durability]"},
		{says: info{"role": "slave"}, ahead: -3 * time.Second, want: "[warning read_only warning clock]"},
	} {
		node := cache.Node{
			Info:  info{"redis_version": "7.0.15", "role": "master", "used_memory": "1000", "maxmemory": "0"},
			Ahead: c.ahead,
		}
		maps.Copy(node.Info, c.says)
		checked := &checkup{Deployment: &Deployment{Ack: c.ack}}
		// The nodes of a Cluster are mostly alike, and a finding comes once.
		checked.checkNode(node)
		checked.checkNode(node)
		var found []string
		for _, f := range checked.findings {
			found = append(found, string(f.Level), f.Check)
		}
		if got := fmt.Sprint(found); got != c.want {
			t.Errorf("%v under the ack %q: found %s, want %s", c.says, c.ack, got, c.want)
		}
	}
}
