// Package journal is hotledger's stored formats: the commands that the script
// takes, the records that it writes, and the runs and key buckets that SQL holds.
package journal

import (
	"strings"
	"time"
)

// TokenLength is the length of a position's token.
const TokenLength = 16

// Position is a place in a partition's journal. Each token is made from the one
// before it, so it stands for the whole chain that leads to it.
type Position struct {
	Generation int64
	Sequence   int64
	Token      string
}

// Reached reports whether p is as far as another position, on whichever chain.
func (p Position) Reached(other Position) bool {
	return p.Generation > other.Generation || p.Generation == other.Generation && p.Sequence >= other.Sequence
}

// Cursor is the last position of a partition that is committed in SQL.
type Cursor struct {
	Position
	// Database tells this ledger from any other.
	Database string
	// Partitions is the stored partition count, and Epoch how often it has changed.
	Partitions int
	Epoch      int64
	// At is the time of the last record. Operations and Bytes count all up to it.
	At, Operations, Bytes int64
	// Fenced is the sequence at which the generation began.
	Fenced int64
	// LockedBefore is the ledger's lock, or 0.
	LockedBefore int64
	// Recent holds the latest tokens end to end, Token being the last.
	Recent string
	// Refusal is why SQL would not take the next record, if it would not.
	Refusal string
	// Replicated says that the server waits for a standby at each commit. A
	// commit can then be seen although the standby lacks it.
	Replicated bool
}

// Covers reports whether the cursor proves that a position is committed.
func (c *Cursor) Covers(p Position) bool {
	start := int64(len(c.Recent)) - (c.Sequence-p.Sequence+1)*TokenLength
	return p.Generation == c.Generation && p.Sequence <= c.Sequence && start >= 0 &&
		strings.HasPrefix(c.Recent[start:], p.Token)
}

// Time turns Unix milliseconds, in which all times are stored, into UTC. Zero is the zero time.
func Time(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

// Milliseconds undoes Time.
func Milliseconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
