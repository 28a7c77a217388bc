package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryLimit keeps the process under 200 MB, with room for its own code.
const memoryLimit = 140 << 20

// tuneRuntime lets the small live heap grow between collections, up to a limit.
// GOGC and GOMEMLIMIT override it.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
		go keepLimitAboveNeed()
	}
}

// keepLimitAboveNeed raises the limit while thousands of connections hold more
// than it allows. The collector would otherwise run without pause, just when
// the process is busiest. A margin of a half would be faster then, but would take
// batches of payments past 200 MB.
func keepLimitAboveNeed() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(samples)
		needed := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
		debug.SetMemoryLimit(max(memoryLimit, needed*4/3))
	}
}
