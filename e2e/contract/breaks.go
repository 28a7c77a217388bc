// Package contract holds the API to its OpenAPI document, and the document to
// the one that was last released.
package contract

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// openEnum lists today's values of a string that may gain more.
const openEnum = "x-extensible-enum"

// Breaks lists the changes from old to next that could break a client of old.
func Breaks(old, next *openapi3.T) []string {
	c := &comparison{old: old, next: next}
	for path, item := range old.Paths.Map() {
		c.pathItem(path, item, next.Paths.Value(path), sent)
	}
	for name, item := range old.Webhooks {
		c.pathItem("webhook "+name, item, next.Webhooks[name], received)
	}
	slices.Sort(c.found)
	return c.found
}

// direction says which way a value travels, as the client sees it. What it
// sends must still be accepted; what it receives must still be as promised.
type direction bool

const (
	sent     direction = true
	received direction = false
)

// order gives the two sides so that the second must cover the first.
func order[T any](d direction, old, next T) (inner, outer T) {
	if d == sent {
		return old, next
	}
	return next, old
}

type comparison struct {
	old, next *openapi3.T
	found     []string
}

func (c *comparison) check(holds bool, where, format string, args ...any) bool {
	if !holds {
		c.found = append(c.found, where+": "+fmt.Sprintf(format, args...))
	}
	return holds
}

func (c *comparison) pathItem(path string, old, next *openapi3.PathItem, request direction) {
	if !c.check(next != nil, path, "removed") {
		return
	}
	for method, was := range old.Operations() {
		where, is := method+" "+path, next.GetOperation(method)
		if !c.check(is != nil, where, "removed") {
			continue
		}
		c.check(was.OperationID == is.OperationID, where, "operationId changed")
		for _, way := range security(c.old, was) {
			kept := slices.ContainsFunc(security(c.next, is), func(other openapi3.SecurityRequirement) bool {
				return len(other) == 0 || reflect.DeepEqual(way, other)
			})
			c.check(kept, where, "security tightened")
		}
		c.parameters(where, slices.Concat(old.Parameters, was.Parameters), slices.Concat(next.Parameters, is.Parameters), request)
		c.body(where+" request", was.RequestBody, is.RequestBody, request)
		for status, response := range was.Responses.Map() {
			c.response(where+" "+status, response, is.Responses.Value(status), !request)
		}
	}
}

// security lists the ways to call an operation. An empty one needs no key.
func security(document *openapi3.T, operation *openapi3.Operation) openapi3.SecurityRequirements {
	ways := document.Security
	if operation.Security != nil {
		ways = *operation.Security
	}
	if len(ways) == 0 {
		return openapi3.SecurityRequirements{{}}
	}
	return ways
}

func (c *comparison) parameters(where string, old, next openapi3.Parameters, d direction) {
	for _, was := range old {
		at := where + " parameter " + was.Value.Name
		if is := next.GetByInAndName(was.Value.In, was.Value.Name); c.check(is != nil, at, "removed") {
			c.schema(at, was.Value.Schema, is.Schema, d)
		}
	}
	inner, outer := order(d, old, next)
	for _, p := range outer {
		other := inner.GetByInAndName(p.Value.In, p.Value.Name)
		c.check(!p.Value.Required || other != nil && other.Required, where+" parameter "+p.Value.Name, "required changed")
	}
}

func (c *comparison) body(where string, old, next *openapi3.RequestBodyRef, d direction) {
	inner, outer := order(d, old, next)
	c.check(outer == nil || !outer.Value.Required || inner != nil && inner.Value.Required, where, "required changed")
	if old != nil && c.check(next != nil, where, "removed") {
		c.content(where, old.Value.Content, next.Value.Content, d)
	}
}

func (c *comparison) response(where string, old, next *openapi3.ResponseRef, d direction) {
	if !c.check(next != nil, where, "removed") {
		return
	}
	for name, was := range old.Value.Headers {
		at := where + " header " + name
		if is := next.Value.Headers[name]; c.check(is != nil, at, "removed") {
			c.check(is.Value.Required || !was.Value.Required, at, "required changed")
			c.schema(at, was.Value.Schema, is.Value.Schema, d)
		}
	}
	c.content(where, old.Value.Content, next.Value.Content, d)
}

func (c *comparison) content(where string, old, next openapi3.Content, d direction) {
	for mediaType, was := range old {
		if is := next[mediaType]; c.check(is != nil, where+" "+mediaType, "removed") {
			c.schema(where+" body", was.Schema, is.Schema, d)
		}
	}
}

func (c *comparison) schema(where string, oldRef, nextRef *openapi3.SchemaRef, d direction) {
	if oldRef == nil || !c.check(nextRef != nil, where, "removed") {
		return
	}
	old, next := oldRef.Value, nextRef.Value
	c.values(where, old, next, d)

	inner, outer := order(d, old, next)
	for _, name := range outer.Required {
		c.check(slices.Contains(inner.Required, name), where+"."+name, "required changed")
	}
	c.check(d == received || closed(old) || !closed(next), where, "other fields are now refused")
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		c.schema(where+"."+name, old.Properties[name], next.Properties[name], d)
	}
	c.schema(where+"[]", old.Items, next.Items, d)
	c.schema(where+".*", old.AdditionalProperties.Schema, next.AdditionalProperties.Schema, d)

	// Alternatives are matched by position, so a new one goes at the end.
	c.check(len(outer.AnyOf) == 0 || len(inner.AnyOf) > 0 && len(inner.AnyOf) <= len(outer.AnyOf), where, "anyOf changed")
	for i := range min(len(old.AnyOf), len(next.AnyOf)) {
		c.schema(where, old.AnyOf[i], next.AnyOf[i], d)
	}
	if old.Discriminator != nil {
		c.union(where, old, next, d)
	}
	c.check(len(next.AllOf) == 0 && next.Not == nil && (len(next.OneOf) == 0 || old.Discriminator != nil), where, "allOf, oneOf and not cannot be compared")
}

// union compares each variant with the one of the same type. New types may come.
func (c *comparison) union(where string, old, next *openapi3.Schema, d direction) {
	field := old.Discriminator.PropertyName
	if !c.check(next.Discriminator != nil && next.Discriminator.PropertyName == field, where, "discriminator changed") {
		return
	}
	kept := variants(next)
	for kind, was := range variants(old) {
		c.schema(where+"("+kind+")", was, kept[kind], d)
	}
}

// variants gives the alternatives of a union by the value of its discriminator.
func variants(union *openapi3.Schema) map[string]*openapi3.SchemaRef {
	all := map[string]*openapi3.SchemaRef{}
	for _, variant := range union.OneOf {
		all[fmt.Sprint(variant.Value.Properties[union.Discriminator.PropertyName].Value.Enum...)] = variant
	}
	return all
}

// defaultOf reads either keyword that states a default.
func defaultOf(s *openapi3.Schema) any {
	if s.Default != nil {
		return s.Default
	}
	return s.Extensions["x-default"]
}

func closed(s *openapi3.Schema) bool {
	return s.AdditionalProperties.Has != nil && !*s.AdditionalProperties.Has
}

// values compares what two schemas say of a single value.
func (c *comparison) values(where string, old, next *openapi3.Schema, d direction) {
	inner, outer := order(d, old, next)
	c.check(covers(outer.Type.Slice(), inner.Type.Slice()), where, "type changed from %s to %s", strings.Join(old.Type.Slice(), "|"), strings.Join(next.Type.Slice(), "|"))
	c.check(covers(outer.Enum, inner.Enum), where, "enum changed")
	c.check(outer.Pattern == "" || outer.Pattern == inner.Pattern, where, "pattern changed")
	c.check(old.Format == next.Format, where, "format changed")
	c.check(defaultOf(old) == nil || reflect.DeepEqual(defaultOf(old), defaultOf(next)), where, "default changed")
	c.check(outer.Min == nil || inner.Min != nil && *outer.Min <= *inner.Min, where, "minimum changed")
	c.check(noLess(outer.Max, inner.Max), where, "maximum changed")
	c.check(outer.MinLength <= inner.MinLength && noLess(outer.MaxLength, inner.MaxLength), where, "length changed")
	c.check(outer.MinItems <= inner.MinItems && noLess(outer.MaxItems, inner.MaxItems), where, "number of items changed")
	c.check(noLess(outer.MaxProps, inner.MaxProps), where, "number of fields changed")

	known, _ := old.Extensions[openEnum].([]any)
	kept, _ := next.Extensions[openEnum].([]any)
	for _, value := range known {
		c.check(slices.Contains(kept, value), where, "value %v removed", value)
	}
}

// covers takes an empty list to allow everything, as JSON Schema takes a missing one.
func covers[T comparable](outer, inner []T) bool {
	return len(outer) == 0 || len(inner) > 0 && !slices.ContainsFunc(inner, func(v T) bool { return !slices.Contains(outer, v) })
}

// noLess compares upper bounds, of which nil is none.
func noLess[T float64 | uint64](outer, inner *T) bool {
	return outer == nil || inner != nil && *outer >= *inner
}
