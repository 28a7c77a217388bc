package cache

import (
	"fmt"
	"strconv"
	"time"
)

const slots = 16384

// keyNames are in the order that lua/head.lua expects. The pair "recent" holds claims. Earlier formats
// also kept operations' keys there, and their heads must still be found whole under that name.
var keyNames = []string{
	"head", "journal",
	"accounts:young", "accounts:old",
	"recent:young", "recent:old",
	"keys:young", "keys:old",
}

// Partition is the keys of one partition, which share a hash slot.
type Partition struct {
	cache *Cache
	keys  []string
	// Clock, unless it is nil, stands in for Redis's own.
	Clock func() time.Time
}

// Partition returns one of count partitions. The count is part of each key, so
// instances that disagree on it never touch the same ones.
func (c *Cache) Partition(index, count int) *Partition {
	prefix := fmt.Sprintf("hotledger:{%s}:%d/%d:", tagFor(index, count), count, index)
	p := &Partition{cache: c}
	for _, name := range keyNames {
		p.keys = append(p.keys, prefix+name)
	}
	return p
}

// Embedded reports whether the partition's Redis dies with this process.
func (p *Partition) Embedded() bool { return p.cache.Embedded() }

// tagFor finds the first hash tag whose slot is in the middle half of the
// partition's even share of the slots.
func tagFor(index, count int) string {
	first, last := (4*index+1)*slots/(4*count), (4*index+3)*slots/(4*count)
	for n := 0; ; n++ {
		tag := strconv.Itoa(n)
		if slot := slotOf(tag); slot >= first && slot <= last {
			return tag
		}
	}
}

// slotOf is Redis Cluster's hash: CRC-16/XMODEM, modulo the slots.
func slotOf(tag string) int {
	var crc uint16
	for i := range len(tag) {
		crc ^= uint16(tag[i]) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return int(crc) % slots
}
