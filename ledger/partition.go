package ledger

import (
	"hash/fnv"
	"strconv"
	"strings"
)

// Root is the part of an id before the first "~". Ids with one root share a partition.
func Root(id string) string {
	root, _, _ := strings.Cut(id, "~")
	return root
}

// PartitionOf gives the partition of an account. The shards of a split account
// take the partitions that follow its own. Unsynced journals depend on this
// function, so it never changes.
func PartitionOf(id string, partitions int) int {
	if partitions == 1 {
		return 0
	}
	id, shard, _ := SplitShardID(id)
	return (spread(Root(id), partitions) + shard) % partitions
}

// HomeShard gives the one shard on which a debit or a credit can apply. Stored keys
// depend on this function, so it never changes.
func HomeShard(key string, shards int) int { return spread(key, shards) }

// ShardID is the id of the ordinary account that holds one shard of a split
// account. Callers cannot spell it.
func ShardID(id string, shard int) string { return id + "#" + strconv.Itoa(shard) }

// SplitShardID undoes ShardID. For any other id, ok is false.
func SplitShardID(id string) (account string, shard int, ok bool) {
	account, number, ok := strings.Cut(id, "#")
	if ok {
		shard, _ = strconv.Atoi(number)
	}
	return account, shard, ok
}

// spread hashes a text evenly into so many buckets.
func spread(text string, buckets int) int {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	// FNV barely carries the last byte into its high bits; multiplying does.
	return int((hash.Sum64() * 0x9E3779B97F4A7C15 >> 32) % uint64(buckets))
}
