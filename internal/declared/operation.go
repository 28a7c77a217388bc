package declared

import (
	"iter"
	"strings"
)

// Role is what a caller may do. Each includes those before it.
type Role int

// The roles. Anyone is that of a caller with no key.
const (
	Anyone Role = iota
	Read
	Spend
	Admin
)

// RoleNames is indexed by Role.
var RoleNames = [...]string{Anyone: "anyone", Read: "read", Spend: "spend", Admin: "admin"}

func (r Role) String() string { return RoleNames[r] }

// Operation declares a type of operation.
type Operation struct {
	Type string
	// Path ends its route, POST /v1/accounts/{id}/PATH.
	Path string
	// Role is the least that may send it.
	Role Role
	// Needs and May name the required and the optional fields of its body, with spaces
	// between. Every operation may also have metadata.
	Needs, May string
	// Min and Max replace the bounds of fields.
	Min, Max map[string]int64
	// Defaults are the values that mean the same as an absent field, and so have its fingerprint.
	Defaults map[string]string
	// Summary and Description are for openapi.json.
	Summary, Description string

	// The rest is filled in by Bind.

	// Index is its place in the table.
	Index int
	// Fields are all those of the struct, with this type's bounds and defaults.
	Fields []*Field
	// Needed is the fields of Needs, and Taken is all those that its body may have.
	Needed, Taken Set
}

// Bind completes a table of operations whose fields are those of s.
func Bind[T any](s *Struct[T], table []*Operation) []*Operation {
	for i, o := range table {
		o.Index = i
		o.Needed = s.Named(strings.Fields(o.Needs)...)
		o.Taken = o.Needed | s.Named(strings.Fields(o.May+" metadata")...)
		for _, f := range s.Fields {
			own := *f
			own.Required = own.Required || o.Needed&f.Bit != 0
			o.Fields = append(o.Fields, &own)
		}
		for name, least := range o.Min {
			o.First(s.Named(name)).Min = least
		}
		for name, most := range o.Max {
			o.First(s.Named(name)).Max = most
		}
		for name, text := range o.Defaults {
			f := o.First(s.Named(name))
			f.Default = f.parse(text)
		}
	}
	return table
}

// Each yields the fields of a set as this type has them.
func (o *Operation) Each(set Set) iter.Seq[*Field] { return each(o.Fields, set) }

// First returns the first field of a set that is not empty, as this type has it.
func (o *Operation) First(set Set) *Field { return o.Fields[set.first()] }

// WithArticle names the type in a message: "a debit", "an adjustment".
func (o *Operation) WithArticle() string {
	if strings.ContainsAny(o.Type[:1], "aeiou") {
		return "an " + o.Type
	}
	return "a " + o.Type
}
