package declared

import (
	"iter"
	"math/bits"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// Set is a set of the fields of one struct.
type Set uint64

// first is the index of the set's first field.
func (s Set) first() int { return bits.TrailingZeros64(uint64(s)) }

// Struct is the declaration of T, which embeds no pointer.
type Struct[T any] struct {
	Fields []*Field
	probes []probe
}

// probe is where a field lies in its struct, and how to tell that it is set.
type probe struct {
	offset uintptr
	shape  shape
	bit    Set
}

type shape uint8

const (
	shapeString shape = iota
	shapeInt64
	shapeInt
	shapeBool
	shapePointer
	shapeMap
	shapeTime
	shapeOther
)

// Of reads the declaration of a struct. Keep the result in a variable.
func Of[T any]() *Struct[T] {
	s := &Struct[T]{Fields: FieldsOf(reflect.TypeFor[T]())}
	shapes := map[reflect.Kind]shape{reflect.String: shapeString, reflect.Int64: shapeInt64, reflect.Int: shapeInt,
		reflect.Bool: shapeBool, reflect.Pointer: shapePointer, reflect.Map: shapeMap}
	for _, f := range s.Fields {
		shape, known := shapes[f.Go.Type.Kind()]
		if !known {
			shape = shapeOther
		}
		if f.Go.Type == reflect.TypeFor[time.Time]() {
			shape = shapeTime
		}
		s.probes = append(s.probes, probe{f.Go.Offset, shape, f.Bit})
		if f.zero != nil {
			s.probes = append(s.probes, probe{f.zero.Offset, shapeBool, f.Bit})
		}
	}
	return s
}

// Given returns the fields of v that are set. It runs several times for each
// debit, so it reads them by offset, which is five times as fast as reflection.
func (s *Struct[T]) Given(v *T) (given Set) {
	for _, p := range s.probes {
		var set bool
		switch at := unsafe.Add(unsafe.Pointer(v), p.offset); p.shape {
		case shapeString:
			set = *(*string)(at) != ""
		case shapeInt64:
			set = *(*int64)(at) != 0
		case shapeInt:
			set = *(*int)(at) != 0
		case shapeBool:
			set = *(*bool)(at)
		case shapePointer:
			set = *(*unsafe.Pointer)(at) != nil
		case shapeTime:
			set = !(*time.Time)(at).IsZero()
		case shapeMap:
			set = *(*unsafe.Pointer)(at) != nil && s.isSet(v, p.bit)
		default:
			set = s.isSet(v, p.bit)
		}
		if set {
			given |= p.bit
		}
	}
	return given
}

func (s *Struct[T]) isSet(v *T, field Set) bool {
	_, set := s.First(field).In(reflect.ValueOf(v).Elem())
	return set
}

// IDs returns the account ids that v names, at any depth.
func (s *Struct[T]) IDs(v *T) []string {
	return (&Field{Kind: Object, Fields: s.Fields}).appendIDs(nil, reflect.ValueOf(v).Elem())
}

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
		if value, _ := f.In(reflect.ValueOf(v).Elem()); !f.IsDefault(value) {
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

// Names lists the fields but those named. They are also the columns of an import.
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

// Put sets a field of v to a string, an integer, a bool, a time.Duration or a
// time.Time, as its Kind asks. Where 0 or false differs from absence, it is kept.
func (s *Struct[T]) Put(v *T, f *Field, value any) {
	of := reflect.ValueOf(v).Elem()
	f.place(of).Set(reflect.ValueOf(value).Convert(f.Type))
	if f.zero != nil {
		of.FieldByIndex(f.zero.Index).SetBool(f.place(of).IsZero())
	}
}

// Pointer returns a pointer to a field of v, into which JSON can be decoded.
func (s *Struct[T]) Pointer(v *T, f *Field) any {
	return reflect.ValueOf(v).Elem().FieldByIndex(f.Go.Index).Addr().Interface()
}

// Copy sets the named field of to as it is in from. An unknown name changes nothing.
func (s *Struct[T]) Copy(to, from *T, name string) {
	if f := s.Field(name); f != nil {
		reflect.ValueOf(to).Elem().FieldByIndex(f.Go.Index).Set(reflect.ValueOf(from).Elem().FieldByIndex(f.Go.Index))
	}
}

// FillDefaults gives absent fields their defaults and clears those that only
// reads give, at any depth. It copies the lists and objects that v points to.
func (s *Struct[T]) FillDefaults(v *T) { fillDefaults(s.Fields, reflect.ValueOf(v).Elem()) }

func fillDefaults(fields []*Field, of reflect.Value) {
	for _, f := range fields {
		switch value, set := f.In(of); {
		case f.ReadOnly:
			of.FieldByIndex(f.Go.Index).SetZero()
		case !set && f.Default.IsValid():
			f.place(of).Set(f.Default)
		case set && f.Kind == Object:
			own := f.place(of)
			own.Set(value)
			fillDefaults(f.Fields, own)
		case set && f.Kind == List:
			own := reflect.AppendSlice(reflect.MakeSlice(f.Type, 0, value.Len()), value)
			for i := range own.Len() {
				fillDefaults(f.Item.Fields, own.Index(i))
			}
			f.place(of).Set(own)
		}
	}
}

// In returns the field's value in a struct, behind any pointer, and whether it is set.
func (f *Field) In(of reflect.Value) (value reflect.Value, set bool) {
	switch value = of.FieldByIndex(f.Go.Index); {
	case value.Kind() == reflect.Pointer:
		return value.Elem(), !value.IsNil()
	case value.Kind() == reflect.Map || value.Kind() == reflect.Slice:
		return value, value.Len() > 0
	case f.Kind == Time:
		return value, !TimeOf(value).IsZero()
	default:
		return value, !value.IsZero() || f.zero != nil && of.FieldByIndex(f.zero.Index).Bool()
	}
}

// place returns where a new value of the field goes. A pointer gets a new target.
func (f *Field) place(of reflect.Value) reflect.Value {
	value := of.FieldByIndex(f.Go.Index)
	if value.Kind() != reflect.Pointer {
		return value
	}
	value.Set(reflect.New(f.Type))
	return value.Elem()
}

// IsDefault reports whether a value that is set says no more than its absence would.
func (f *Field) IsDefault(value reflect.Value) bool {
	return f.Default.IsValid() && value.Equal(f.Default)
}

// TimeOf returns the value of a field whose Kind is Time.
func TimeOf(value reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](value)
	return t
}
