package embedded

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// keys has each hash and each stream by its name.
type keys map[string]*key

// key is a hash or a stream. A script never uses one name for both.
type key struct {
	fields   map[string]string
	messages []message
}

// message is one record of a stream. The scripts give it the id "SEQUENCE-0".
type message struct {
	sequence int64
	values   []string
}

// run does a command, in the forms that the scripts use.
func (k keys) run(l *lua.LState, command string, args []string) lua.LValue {
	switch command {
	case "TIME":
		now := time.Now()
		return listOf(l, []string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	case "UNLINK":
		k.unlink(args)
		return lua.LTrue
	case "RENAME":
		k[args[1]] = k[args[0]]
		delete(k, args[0])
		return lua.LTrue
	}
	if k[args[0]] == nil {
		k[args[0]] = &key{fields: map[string]string{}}
	}
	return k[args[0]].run(l, command, args[1:])
}

func (k keys) unlink(names []string) {
	for _, name := range names {
		delete(k, name)
	}
}

func (k *key) run(l *lua.LState, command string, args []string) lua.LValue {
	switch command {
	case "HLEN":
		return lua.LNumber(len(k.fields))
	case "HGET":
		return k.field(args[0])
	case "HMGET":
		values := l.CreateTable(len(args), 0)
		for _, name := range args {
			values.Append(k.field(name))
		}
		return values
	case "HSET":
		before := len(k.fields)
		for pair := range slices.Chunk(args, 2) {
			k.fields[pair[0]] = pair[1]
		}
		return lua.LNumber(len(k.fields) - before)
	case "TYPE":
		// The scripts ask this only of the journal.
		return toLua(l, map[string]any{"ok": "stream"})
	case "XLEN":
		return lua.LNumber(len(k.messages))
	case "XADD":
		k.messages = append(k.messages, message{sequence: sequenceOf(args[0]), values: args[1:]})
		return lua.LString(args[0])
	case "XRANGE":
		return k.firstFrom(l, args[0])
	case "XTRIM":
		k.messages = slices.Delete(k.messages, 0, k.placeOf(args[1]))
		return lua.LTrue
	default:
		l.RaiseError("the embedded Redis has no command %s", command)
		return nil
	}
}

// field returns a value of a hash, or false.
func (k *key) field(name string) lua.LValue {
	if value, found := k.fields[name]; found {
		return lua.LString(value)
	}
	return lua.LFalse
}

// sequenceOf reads a stream's id. One that starts with "(" stands for the next id after it.
func sequenceOf(id string) int64 {
	id, isExclusive := strings.CutPrefix(id, "(")
	sequence, _ := strconv.ParseInt(strings.TrimSuffix(id, "-0"), 10, 64)
	if isExclusive {
		sequence++
	}
	return sequence
}

// placeOf returns the place of the first message that has an id, or a later one.
func (k *key) placeOf(id string) int {
	sequence := sequenceOf(id)
	return sort.Search(len(k.messages), func(i int) bool { return k.messages[i].sequence >= sequence })
}

// firstFrom is XRANGE for scripts that read one message at a time.
func (k *key) firstFrom(l *lua.LState, id string) lua.LValue {
	found := l.NewTable()
	if place := k.placeOf(id); place < len(k.messages) {
		first := k.messages[place]
		pair := listOf(l, []string{strconv.FormatInt(first.sequence, 10) + "-0"})
		pair.Append(listOf(l, first.values))
		found.Append(pair)
	}
	return found
}
