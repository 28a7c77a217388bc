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
	c.checkRedisVersion(info["redis_version"])
	// The volatile policies evict only keys with a TTL, which ours never have.
	if strings.HasPrefix(info["maxmemory_policy"], "allkeys") {
		c.report(Finding{
			Level:   Warning,
			Check:   "eviction",
			Problem: "Redis may evict keys, which forces a rebuild and loses unsynced writes",
			Mend:    "set maxmemory-policy noeviction",
		})
	}
	if node.Fullness() >= nearlyFull {
		c.report(Finding{
			Level: Warning,
			Check: "memory",
			Problem: fmt.Sprintf("Redis has used %s of its %s, and refuses writes when it is full",
				info["used_memory_human"], info["maxmemory_human"]),
			Mend: "raise maxmemory, or shorten --key-retention",
		})
	}
	if info["aof_enabled"] == "0" && c.Ack == ledger.AckJournal {
		c.report(Finding{
			Level:   Warning,
			Check:   "durability",
			Problem: "Redis has no AOF, so a restart of it loses unsynced writes that the journal ack has acknowledged",
			Mend:    "set appendonly yes",
		})
	}
	if info["aof_last_write_status"] == "err" || info["rdb_last_bgsave_status"] == "err" {
		c.report(Finding{
			Level:   Warning,
			Check:   "durability",
			Problem: "Redis cannot save, and may refuse writes for that",
			Mend:    "read its log, and free its disk",
		})
	}
	if info["role"] == "slave" {
		c.report(Finding{
			Level:   Warning,
			Check:   "read_only",
			Problem: "Redis is a replica",
			Mend:    "give --redis the primary, or its Sentinels",
		})
	}
	if node.Ahead.Abs() > drift {
		c.report(Finding{
			Level: Warning,
			Check: "clock",
			Problem: fmt.Sprintf("Redis's clock is %s, and writes are refused from %s on",
				apart(node.Ahead), cache.MaxSkew),
			Mend: mendClocks,
		})
	}
}

func (c *checkup) checkRedisVersion(text string) {
	var major, minor int
	if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil {
		c.report(Finding{
			Level:   Note,
			Check:   "redis",
			Problem: "Redis does not tell its version and settings",
			Mend:    "allow INFO",
		})
		return
	}
	version := 100*major + minor
	if version >= supportedRedis {
		return
	}
	level := Warning
	if version < oldestRedis {
		level = Fatal
	}
	c.report(Finding{
		Level:   level,
		Check:   "version",
		Problem: fmt.Sprintf("Redis is at version %s, and hotledger supports 7.0 or later", text),
		Mend:    "upgrade it",
	})
}

func (c *checkup) checkCommands(ctx context.Context) error {
	count := max(1, len(c.cursors))
	for i := range count {
		err := c.Redis.Partition(i, count).CheckRights(ctx)
		if errors.Is(err, cache.ErrDenied) {
			c.report(Finding{
				Level:   Fatal,
				Check:   "rights",
				Problem: err.Error(),
				Mend:    "docs/operations.md lists all that it needs",
			})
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
		}
		if err != nil {
			return err
		}
		halt := syncer.HaltFor(&cursor, head)
		if halt == nil && cursor.Refusal != "" {
			halt = syncer.HaltAt(cursor.Refusal)
		}
		// The stores are not read at one moment, so a halt counts only if the cursor has stayed.
		again, err := c.DB.Cursor(ctx, i)
		if err != nil {
			return err
		}
		if halt != nil && again.Position == cursor.Position {
			c.report(Finding{
				Level:   Warning,
				Check:   "halted",
				Problem: fmt.Sprintf("partition %d takes no writes", i),
				Mend:    halt.Reason,
			})
		}
	}
	return nil
}
