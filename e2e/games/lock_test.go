package games

import (
	"net/http"
	"strings"
	"time"
)

// lock closes the past before a time, and returns the usage reports of the month before, which must never change.
func (g *game) lock(before time.Time) reports {
	g.Helper()
	if reply := g.call(http.MethodPut, "/v1/lock", "", object{"before": before}); !reply.OK() {
		g.Fatalf("locking: %v", reply)
	}
	between := "&from=" + timeText(before.Add(-30*day)) + "&to=" + timeText(before)
	var paths []string
	for _, grouping := range []string{"account,type", "grant", "metadata.model"} {
		paths = append(paths, "/v1/usage?prefix=&period=day&group_by="+grouping+between)
	}
	return g.readPaths(paths)
}

// lockedBefore reads the lock, which must have been set and cannot be in the future.
func (g *game) lockedBefore() time.Time {
	g.Helper()
	before := read[struct{ Before time.Time }](g, "/v1/lock").Before
	if before.IsZero() || before.After(g.now()) {
		g.Fatalf("at %s the lock is at %s", g.now(), before)
	}
	return before
}

// checkLocked wants the lock to stand at a time, and to refuse what is dated before it.
func (g *game) checkLocked(before time.Time) {
	g.Helper()
	lock := g.lockedBefore()
	late := g.newOperation("credit", "ann", object{"amount": 1, "occurred_at": before.Add(-time.Millisecond)})
	if reply := g.post(late); !lock.Equal(before) || !strings.Contains(reply.Body, "period_locked") {
		g.Fatalf("the lock should be at %s, but is at %s, and a late credit got %v", before, lock, reply)
	}
}
