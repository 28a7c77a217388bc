package declared

import (
	"iter"
	"math/bits"
	"reflect"
	"slices"
)

// Set is a set of the fields of one struct.
type Set uint64

// first is the index of the set's first field.
func (s Set) first() int { return bits.TrailingZeros64(uint64(s)) }

// Struct is what the tags of the struct T declare. T must embed no pointer.
type Struct[T any] struct {
	Fields []*Field
	probes []probe
}

// Of reads the declaration of a struct. That is slow, so keep the result in a variable.
func Of[T any]() *Struct[T] {
	fields := FieldsOf(reflect.TypeFor[T]())
	return &Struct[T]{Fields: fields, probes: probesOf(fields)}
}

// IDs returns the account ids that v names, at any depth.
func (s *Struct[T]) IDs(v *T) []string {
	return s.asField().appendIDs(nil, reflect.ValueOf(v).Elem())
}

// asField describes the whole struct, for the functions that walk a field and all within it.
func (s *Struct[T]) asField() *Field { return &Field{Kind: Object, Fields: s.Fields} }

func (f *Field) appendIDs(ids []string, value reflect.Value) []string {
	switch {
	case f.Kind == List:
		for i := range value.Len() {
			ids = f.Item.appendIDs(ids, value.Index(i))
		}
	case f.Is == "id":
		ids = append(ids, value.String())
	}
	for _, member := range f.Fields {
		if inner, set := member.In(value); set {
			ids = member.appendIDs(ids, inner)
		}
	}
	return ids
}

// Stated returns the fields of v that are set to something else than their default.
func (s *Struct[T]) Stated(v *T) (stated Set) {
	for f := range s.Each(s.Given(v)) {
		value, _ := f.In(reflect.ValueOf(v).Elem())
		if !f.IsDefault(value) {
			stated |= f.Bit
		}
	}
	return stated
}

// First returns the first field of a set that is not empty.
func (s *Struct[T]) First(set Set) *Field { return s.Fields[set.first()] }

// Each yields the fields of a set in the order of the struct.
func (s *Struct[T]) Each(set Set) iter.Seq[*Field] { return each(s.Fields, set) }

func each(fields []*Field, set Set) iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		// Each step clears the lowest bit.
		for rest := set; rest != 0; rest &= rest - 1 {
			if !yield(fields[rest.first()]) {
				return
			}
		}
	}
}

// Field returns nil if there is no field of that name.
func (s *Struct[T]) Field(name string) *Field {
	for _, f := range s.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Named returns the set of fields with these names, which must exist.
func (s *Struct[T]) Named(names ...string) (set Set) {
	for _, name := range names {
		f := s.Field(name)
		insist(f != nil, "%s has no field %q", reflect.TypeFor[T](), name)
		set |= f.Bit
	}
	return set
}

// Names lists the fields that a request may set, without the exceptions. They are
// also the columns of an import.
func (s *Struct[T]) Names(except ...string) []string {
	return s.names(func(f *Field) bool { return !slices.Contains(except, f.Name) })
}

// Amounts lists the fields that are money.
func (s *Struct[T]) Amounts() []string { return s.names((*Field).Money) }

func (s *Struct[T]) names(keep func(*Field) bool) (names []string) {
	for _, f := range s.Fields {
		if !f.ReadOnly && keep(f) {
			names = append(names, f.Name)
		}
	}
	return names
}
