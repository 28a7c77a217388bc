package declared

import (
	"reflect"
	"time"
	"unsafe"
)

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

func shapeOf(t reflect.Type) shape {
	if t == reflect.TypeFor[time.Time]() {
		return shapeTime
	}
	switch t.Kind() {
	case reflect.String:
		return shapeString
	case reflect.Int64:
		return shapeInt64
	case reflect.Int:
		return shapeInt
	case reflect.Bool:
		return shapeBool
	case reflect.Pointer:
		return shapePointer
	case reflect.Map:
		return shapeMap
	default:
		return shapeOther
	}
}

func probesOf(fields []*Field) (probes []probe) {
	for _, f := range fields {
		probes = append(probes, probe{offset: f.Go.Offset, shape: shapeOf(f.Go.Type), bit: f.Bit})
		// An integer of 0 is set too if the boolean that its zero tag names is true.
		if f.zero != nil {
			probes = append(probes, probe{offset: f.zero.Offset, shape: shapeBool, bit: f.Bit})
		}
	}
	return probes
}

// Given returns the fields of v that are set. It runs several times for each
// debit, so it reads them by offset, which is five times as fast as reflection.
func (s *Struct[T]) Given(v *T) (given Set) {
	for _, p := range s.probes {
		var set bool
		at := unsafe.Add(unsafe.Pointer(v), p.offset)
		switch p.shape {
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
