package cache

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/lua"
)

// Relation is the first word of every script's reply: how Redis relates to the
// cursor, which lua/head.lua decides, or why else the script did nothing.
type Relation string

const (
	// OK means that the cursor is on Redis's chain, and the script did its work.
	OK Relation = "ok"
	// Stale means that Redis has dropped rows newer than the cursor: look up again.
	Stale Relation = "stale"
	// Need means that the script lacks rows, entries of the journal, or answers of the calendar.
	Need Relation = "need"
	// NeedsCare means that a rule has failed halfway, so that the call must be made again as a careful one.
	NeedsCare Relation = "careful"
	// Sealed means that an operator's command has paused writes.
	Sealed Relation = "sealed"
	// Skewed means that Redis's clock and the caller's are more than MaxSkew apart.
	Skewed Relation = "clock"

	// Empty means that the partition has no head.
	Empty Relation = "empty"
	// Older and Newer compare Redis's generation with the cursor's.
	Older Relation = "older"
	Newer Relation = "newer"
	// Behind means that Redis has lost records that are committed.
	Behind Relation = "behind"
	// Diverged means that Redis has another record in the cursor's place.
	Diverged Relation = "diverged"
	// Damaged means that a key has not the size that the head recorded.
	Damaged Relation = "damaged"
	// Outdated means that the cursor is on Redis's chain, but that an earlier release wrote the rows.
	Outdated Relation = "outdated"
	// Foreign means that Redis belongs to another database.
	Foreign Relation = "foreign"
	// Unreadable means that a later release wrote the partition.
	Unreadable Relation = "unreadable"
)

// ContinuesCursor reports whether Redis's journal goes on from the cursor, whichever release wrote it.
func (r Relation) ContinuesCursor() bool { return r == OK || r == Outdated }

// ErrInDoubt marks a failed call that Redis may have run.
var ErrInDoubt = errors.New("the call was sent")

type script struct{ source, digest string }

func newScript(name string) script {
	constants := journal.LuaConstants()
	constants["MAX_SKEW"] = fmt.Sprint(MaxSkew.Milliseconds())
	source := lua.Script(name, constants)
	digest := sha1.Sum([]byte(source))
	return script{source, hex.EncodeToString(digest[:])}
}

// once is a command that go-redis must not resend after a lost reply.
type once struct{ *redis.Cmd }

func (once) NoRetry() bool { return true }

// witness is an argument that notes when it is written to a connection. Until
// then a failure is certain to have changed nothing.
type witness struct {
	text    string
	written atomic.Bool
}

func (w *witness) MarshalBinary() ([]byte, error) {
	w.written.Store(true)
	return []byte(w.text), nil
}

// run calls a script with the cursor and its own arguments, and returns the
// reply after its first word.
func (p *Partition) run(ctx context.Context, s script, cursor *journal.Cursor, own ...any) (Relation, []any, error) {
	if p.Embedded() {
		return p.runEmbedded(ctx, s, cursor, own)
	}
	database := &witness{text: cursor.Database}
	args := append(make([]any, 0, 16), "evalsha", s.digest, len(p.keys))
	for _, key := range p.keys {
		args = append(args, key)
	}
	args = append(append(args, database, cursor.Generation, cursor.Sequence, cursor.Token), own...)

	for {
		database.written.Store(false)
		command := redis.NewCmd(ctx, args...)
		command.SetFirstKeyPos(3)
		err := p.cache.client.Process(ctx, once{command})
		switch {
		case err == nil:
			return splitReply(command.Val())
		case redis.HasErrorPrefix(err, "NOSCRIPT") && args[0] == "evalsha":
			args[0], args[1] = "eval", s.source
		case redis.IsTryAgainError(err) && ctx.Err() == nil:
			// The slot is moving, and its keys are on both nodes for a moment.
			time.Sleep(10 * time.Millisecond)
		case denied(err) && s != rightsScript:
			return "", nil, cmp.Or(p.CheckRights(ctx), err)
		case database.written.Load() && !refusedWhole(err):
			return "", nil, fmt.Errorf("%w: %w", ErrInDoubt, err)
		default:
			return "", nil, err
		}
	}
}

func (p *Partition) runEmbedded(
	ctx context.Context, s script, cursor *journal.Cursor, own []any,
) (Relation, []any, error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	args := []string{cursor.Database, fmt.Sprint(cursor.Generation), fmt.Sprint(cursor.Sequence), cursor.Token}
	for _, arg := range own {
		if bytes, isBytes := arg.([]byte); isBytes {
			arg = string(bytes)
		}
		args = append(args, fmt.Sprint(arg))
	}
	reply, err := p.cache.embedded.Eval(s.source, s.digest, p.keys, args)
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return splitReply(reply)
}

func splitReply(reply any) (Relation, []any, error) {
	values := list(reply)
	if len(values) == 0 {
		return "", nil, fmt.Errorf("%w, and its reply is not a list", ErrInDoubt)
	}
	return Relation(text(values[0])), values[1:], nil
}

// refusedWhole reports whether Redis turned a script down before its first write.
func refusedWhole(err error) bool {
	var refusal redis.Error
	if !errors.As(err, &refusal) {
		return false
	}
	word, _, _ := strings.Cut(strings.TrimPrefix(refusal.Error(), "ERR "), " ")
	switch word {
	case "READONLY", "OOM", "LOADING", "BUSY", "MISCONF", "NOREPLICAS", "MASTERDOWN",
		"CLUSTERDOWN", "TRYAGAIN", "MOVED", "ASK", "NOAUTH", "NOPERM":
		return true
	default:
		return false
	}
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func number(value any) int64 {
	n, _ := value.(int64)
	return n
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func texts(value any) []string {
	items := list(value)
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = text(item)
	}
	return all
}
