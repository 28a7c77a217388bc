package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
)

// Versions are the major times 100 plus the minor. Trimming needs MINID, which came with 6.2.
const oldestRedis, supportedRedis = 602, 700

// nearlyFull is the share of maxmemory from which writes are soon refused.
const nearlyFull = 0.9

func (c *checkup) checkNodes(ctx context.Context) error {
	nodes, err := c.Redis.Survey(ctx)
	for _, node := range nodes {
		c.checkNode(node)
	}
	return err
}

func (c *checkup) checkNode(node cache.Node) {
	info := node.Info
	var major, minor int
	if n, _ := fmt.Sscanf(info["redis_version"], "%d.%d", &major, &minor); n < 2 {
		c.find(Note, "redis", "allow INFO", "Redis does not tell its version and settings")
	} else if version := 100*major + minor; version < supportedRedis {
		level := Warning
		if version < oldestRedis {
			level = Fatal
		}
		c.find(level, "version", "upgrade it", "Redis is at version %s, and hotledger supports 7.0 or later", info["redis_version"])
	}
	// The volatile policies evict only keys with a TTL, which ours never have.
	if strings.HasPrefix(info["maxmemory_policy"], "allkeys") {
		c.find(Warning, "eviction", "set maxmemory-policy noeviction", "Redis may evict keys, which forces a rebuild and loses unsynced writes")
	}
	if node.Fullness() >= nearlyFull {
		c.find(Warning, "memory", "raise maxmemory, or shorten --key-retention", "Redis has used %s of its %s, and refuses writes when it is full",
			info["used_memory_human"], info["maxmemory_human"])
	}
	if info["aof_enabled"] == "0" && c.Ack == ledger.AckJournal {
		c.find(Warning, "durability", "set appendonly yes",
			"Redis has no AOF, so a restart of it loses unsynced writes that the journal ack has acknowledged")
	}
	if info["aof_last_write_status"] == "err" || info["rdb_last_bgsave_status"] == "err" {
		c.find(Warning, "durability", "read its log, and free its disk", "Redis cannot save, and may refuse writes for that")
	}
	if info["role"] == "slave" {
		c.find(Warning, "read_only", "give --redis the primary, or its Sentinels", "Redis is a replica")
	}
	if node.Ahead.Abs() > drift {
		c.find(Warning, "clock", mendClocks, "Redis's clock is %s, and writes are refused from %s on", apart(node.Ahead), cache.MaxSkew)
	}
}

func (c *checkup) checkCommands(ctx context.Context) error {
	count := max(1, len(c.cursors))
	for i := range count {
		if err := c.Redis.Partition(i, count).CheckRights(ctx); errors.Is(err, cache.ErrDenied) {
			c.find(Fatal, "rights", "docs/operations.md lists all that it needs", "%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *checkup) checkPartitions(ctx context.Context) error {
	for i, cursor := range c.cursors {
		head, err := c.Redis.Partition(i, len(c.cursors)).Inspect(ctx, &cursor)
		if errors.Is(err, cache.ErrDenied) {
			return nil
		} else if err != nil {
			return err
		}
		halt := syncer.HaltFor(&cursor, head)
		if halt == nil && cursor.Refusal != "" {
			halt = syncer.HaltAt(cursor.Refusal)
		}
		// The stores are not read at one moment, so a halt counts only if the cursor has stayed.
		if again, err := c.DB.Cursor(ctx, i); err != nil {
			return err
		} else if halt != nil && again.Position == cursor.Position {
			c.find(Warning, "halted", halt.Reason, "partition %d takes no writes", i)
		}
	}
	return nil
}
