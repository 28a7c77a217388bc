package declared

import (
	"reflect"
	"strings"
)

// Scope says how a route treats a caller that may see only some accounts.
type Scope uint8

const (
	// Whole refuses such a caller, unless the route is open to Anyone. It is the
	// zero value, so a route that says nothing shows nothing.
	Whole Scope = iota
	// InPath is for a route about the account in its path, which is checked before the handler runs.
	InPath
	// ByHandler leaves it to the handler to refuse or leave out what the caller may not see.
	ByHandler
)

// Route declares a route whose handler is an H.
type Route[H any] struct {
	Method, Path string
	// Role is the least that may call it.
	Role   Role
	Scope  Scope
	Handle H
	// Parameters are all that it takes, apart from the account in its path.
	Parameters []Parameter
	// Endless says that the reply may go on past the request timeout. Such a request
	// counts against its caller's share of the connections.
	Endless bool
	// Operation is set on the route of one type of operation, and stands for Body.
	Operation *Operation

	// ID is the operationId. A route with none is left out of openapi.json.
	ID, Tag, Summary, Description string
	// Body is a value of the request's Go type, or the name of a schema.
	Body    any
	Replies []Reply
	// Refusals are its statuses besides those that its role, path and body imply.
	Refusals []int
}

// Reply is a route's answer when it succeeds.
type Reply struct {
	Status      int
	Description string
	// Body is a value of its Go type, or the name of a schema. It is nil for text.
	Body any
	// Text is the media type of a reply that is not JSON.
	Text    string
	Headers []string
}

// Parameter is a query parameter, or a header.
type Parameter struct {
	Name, Description string
	// Value is of its Go type, and a slice if it may be repeated. Nil means text.
	// A map stands for any number of parameters, which have its keys after the name and a dot.
	Value any
	// Tags are as a field's.
	Tags               reflect.StructTag
	Header, MayBeEmpty bool
}

// Field describes the parameter's value.
func (p *Parameter) Field() *Field {
	if p.Value == nil {
		return Describe(p.Name, reflect.TypeFor[string](), p.Tags)
	}
	return Describe(p.Name, reflect.TypeOf(p.Value), p.Tags)
}

func (p *Parameter) isMap() bool { return reflect.ValueOf(p.Value).Kind() == reflect.Map }

// Matches reports whether a name in a query is this parameter's.
func (p *Parameter) Matches(name string) bool {
	if !p.isMap() {
		return name == p.Name
	}
	key, hasName := strings.CutPrefix(name, p.Name+".")
	return hasName && key != ""
}

// Spelling is how a message names the parameter.
func (p *Parameter) Spelling() string {
	if p.isMap() {
		return p.Name + ".NAME"
	}
	return p.Name
}

// Repeats reports whether the parameter may be given more than once.
func (p *Parameter) Repeats() bool { return reflect.ValueOf(p.Value).Kind() == reflect.Slice }
