package cache

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// Node is what a primary says of itself.
type Node struct {
	// Info has the fields of INFO, which managed services allow where they block CONFIG. It is empty if that is denied too.
	Info map[string]string
	// Ahead is how far its clock is ahead of this host's.
	Ahead time.Duration
}

// Fullness is the share of maxmemory that is used, or zero if there is no limit.
func (n *Node) Fullness() float64 {
	used, _ := strconv.ParseFloat(n.Info["used_memory"], 64)
	if limit, _ := strconv.ParseFloat(n.Info["maxmemory"], 64); limit > 0 {
		return used / limit
	}
	return 0
}

// Survey asks each primary about itself. The embedded Redis has nothing to say.
func (c *Cache) Survey(ctx context.Context) (nodes []Node, err error) {
	var mu sync.Mutex
	ask := func(ctx context.Context, client *redis.Client) error {
		node := Node{Info: map[string]string{}}
		for line := range strings.Lines(client.Info(ctx).Val()) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
			node.Info[name] = value
		}
		asked := time.Now()
		clock, err := client.Time(ctx).Result()
		if err == nil {
			node.Ahead = beyond(clock, asked, time.Now())
		} else if !denied(err) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	}
	switch client := c.client.(type) {
	case *redis.ClusterClient:
		err = client.ForEachMaster(ctx, ask)
	case *redis.Client:
		err = ask(ctx, client)
	}
	return nodes, err
}

// beyond is how far a clock lay outside the time in which it was read, so that a slow reply is not taken for a wrong clock.
func beyond(clock, asked, answered time.Time) time.Duration {
	return max(0, clock.Sub(answered)) + min(0, clock.Sub(asked))
}
