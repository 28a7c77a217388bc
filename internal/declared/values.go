package declared

import (
	"reflect"
	"time"
)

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
	f := s.Field(name)
	if f == nil {
		return
	}
	value := reflect.ValueOf(from).Elem().FieldByIndex(f.Go.Index)
	reflect.ValueOf(to).Elem().FieldByIndex(f.Go.Index).Set(value)
}

// FillDefaults gives absent fields their defaults and clears those that only
// reads give, at any depth. It copies the lists and objects that v points to.
func (s *Struct[T]) FillDefaults(v *T) { fillDefaults(s.Fields, reflect.ValueOf(v).Elem()) }

func fillDefaults(fields []*Field, of reflect.Value) {
	for _, f := range fields {
		value, set := f.In(of)
		switch {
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
	value = of.FieldByIndex(f.Go.Index)
	switch {
	case value.Kind() == reflect.Pointer:
		return value.Elem(), !value.IsNil()
	case value.Kind() == reflect.Map || value.Kind() == reflect.Slice:
		return value, value.Len() > 0
	case f.Kind == Time:
		return value, !TimeOf(value).IsZero()
	default:
		zeroIsMeant := f.zero != nil && of.FieldByIndex(f.zero.Index).Bool()
		return value, !value.IsZero() || zeroIsMeant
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
