// Package embedded runs the scripts inside this process, for a service that has no Redis.
// It gives them the few commands and libraries of Redis that they use, and stores nothing on disk.
package embedded

import (
	"crypto/sha1"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/tinylib/msgp/msgp"
	lua "github.com/yuin/gopher-lua"
)

// Redis is a set of keys, and the interpreter that runs one script at a time on them.
type Redis struct {
	mu    sync.Mutex
	keys  keys
	state *lua.LState
	// compiled has each script that has run, by its digest.
	compiled map[string]*lua.LFunction
}

// stackSize is how many values Lua's stack may hold. Redis allows 8,000 to each function.
const stackSize = 16_000

// New returns an empty Redis.
func New() *Redis {
	state := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: stackSize})
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	r := &Redis{keys: keys{}, state: state, compiled: map[string]*lua.LFunction{}}
	state.RegisterModule("redis", map[string]lua.LGFunction{"call": r.call, "pcall": r.call, "sha1hex": sha1hex})
	state.RegisterModule("cjson", map[string]lua.LGFunction{"encode": encodeJSON, "decode": decodeJSON})
	state.RegisterModule("cmsgpack", map[string]lua.LGFunction{"pack": pack, "unpack": unpack})
	return r
}

// Eval runs a script, and returns its reply with the types that a Redis client would give.
func (r *Redis) Eval(source, digest string, keys, args []string) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.compiled[digest] == nil {
		function, err := r.state.Load(strings.NewReader(source), "script")
		if err != nil {
			return nil, err
		}
		r.compiled[digest] = function
	}
	r.state.SetGlobal("KEYS", listOf(r.state, keys))
	r.state.SetGlobal("ARGV", listOf(r.state, args))
	r.state.Push(r.compiled[digest])
	if err := r.state.PCall(0, 1, nil); err != nil {
		return nil, err
	}
	defer r.state.Pop(1)
	return reply(r.state.Get(-1)), nil
}

// Delete removes keys.
func (r *Redis) Delete(names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keys.unlink(names)
}

// call serves as redis.pcall too. The scripts expect an error only from a key that someone else has
// damaged, and nothing but the scripts reaches these keys.
func (r *Redis) call(l *lua.LState) int {
	words := make([]string, l.GetTop())
	for i := range words {
		words[i] = l.CheckString(i + 1)
	}
	l.Push(r.keys.run(l, words[0], words[1:]))
	return 1
}

func sha1hex(l *lua.LState) int {
	digest := sha1.Sum([]byte(l.CheckString(1)))
	l.Push(lua.LString(hex.EncodeToString(digest[:])))
	return 1
}

// check raises an error in the script.
func check(l *lua.LState, err error) {
	if err != nil {
		l.Error(lua.LString(err.Error()), 1)
	}
}

func encodeJSON(l *lua.LState) int {
	text, err := json.Marshal(toGo(l.Get(1)))
	check(l, err)
	l.Push(lua.LString(text))
	return 1
}

func decodeJSON(l *lua.LState) int {
	var value any
	check(l, json.Unmarshal([]byte(l.CheckString(1)), &value))
	l.Push(toLua(l, value))
	return 1
}

// pack writes its arguments one after another, in MessagePack.
func pack(l *lua.LState) int {
	packed := make([]byte, 0, 256)
	for i := range l.GetTop() {
		var err error
		packed, err = msgp.AppendIntf(packed, toGo(l.Get(i+1)))
		check(l, err)
	}
	l.Push(lua.LString(packed))
	return 1
}

// unpack returns each of the values that pack has written.
func unpack(l *lua.LState) (count int) {
	for rest := []byte(l.CheckString(1)); len(rest) > 0; count++ {
		value, after, err := msgp.ReadIntfBytes(rest)
		check(l, err)
		l.Push(toLua(l, value))
		rest = after
	}
	return count
}
