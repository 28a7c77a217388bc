package embedded

import (
	lua "github.com/yuin/gopher-lua"
)

// toLua converts what JSON or MessagePack has been decoded into.
func toLua(l *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case string:
		return lua.LString(value)
	case float64:
		return lua.LNumber(value)
	case int64:
		return lua.LNumber(value)
	case uint64:
		return lua.LNumber(value)
	case []any:
		list := l.CreateTable(len(value), 0)
		for i, item := range value {
			list.RawSetInt(i+1, toLua(l, item))
		}
		return list
	case map[string]any:
		object := l.CreateTable(0, len(value))
		for name, item := range value {
			object.RawSetString(name, toLua(l, item))
		}
		return object
	default:
		return lua.LNil
	}
}

// toGo converts a value for JSON or MessagePack. The scripts store only whole numbers.
// A table with no names is a list, also when it is empty, as it is for Redis's cmsgpack.
func toGo(value lua.LValue) any {
	switch value := value.(type) {
	case lua.LBool:
		return bool(value)
	case lua.LString:
		return string(value)
	case lua.LNumber:
		return int64(value)
	case *lua.LTable:
		if first, _ := value.Next(lua.LNil); first.Type() == lua.LTString {
			object := map[string]any{}
			value.ForEach(func(name, item lua.LValue) { object[name.String()] = toGo(item) })
			return object
		}
		list := make([]any, value.Len())
		for i := range list {
			list[i] = toGo(value.RawGetInt(i + 1))
		}
		return list
	default:
		return nil
	}
}

// reply converts what a script returns. As in Redis, a list ends at its first nil, true is 1, and false is nil.
func reply(value lua.LValue) any {
	switch value := value.(type) {
	case lua.LBool:
		if value {
			return int64(1)
		}
		return nil
	case *lua.LTable:
		list := make([]any, 0, value.Len())
		for item := value.RawGetInt(1); item != lua.LNil; item = value.RawGetInt(len(list) + 1) {
			list = append(list, reply(item))
		}
		return list
	default:
		return toGo(value)
	}
}

func listOf(l *lua.LState, texts []string) *lua.LTable {
	list := l.CreateTable(len(texts), 0)
	for _, text := range texts {
		list.Append(lua.LString(text))
	}
	return list
}
