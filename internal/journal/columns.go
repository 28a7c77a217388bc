package journal

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"
	"unsafe"
)

// column is one field of Details: a text, or else a number.
type column struct {
	name string
	text bool
	// object says that the text is a JSON object or array.
	object bool
	// offset reaches the field at a tenth of what reflection costs, for every column of every entry.
	offset uintptr
}

var columns = func() (all []column) {
	for field := range reflect.TypeFor[Details]().Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("column"), ",")
		all = append(all, column{
			name:   name,
			text:   field.Type.Kind() == reflect.String,
			object: option == "object",
			offset: field.Offset,
		})
	}
	return all
}()

func (c *column) textIn(d *Details) *string {
	return (*string)(unsafe.Add(unsafe.Pointer(d), c.offset))
}

func (c *column) numberIn(d *Details) *int64 {
	return (*int64)(unsafe.Add(unsafe.Pointer(d), c.offset))
}

func (c *column) emptyIn(d *Details) bool {
	if c.text {
		return *c.textIn(d) == ""
	}
	return *c.numberIn(d) == 0
}

// columnSet has a bit for each column, by its place.
type columnSet uint64

func (s columnSet) has(place int) bool { return s&(1<<place) != 0 }

// usedColumns are those that have a value.
func (d *Details) usedColumns() (used columnSet) {
	for i := range columns {
		if !columns[i].emptyIn(d) {
			used |= 1 << i
		}
	}
	return used
}

// shownFields pairs columns with the fields of a public type that have their names.
type shownFields []shownField

type shownField struct {
	column
	index []int
}

func fieldsOf[T any]() (pairs shownFields) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for _, c := range columns {
			// The grants and the legs have faster readers of their own.
			if c.name == name && name != "grants" && name != "legs" {
				pairs = append(pairs, shownField{c, field.Index})
			}
		}
	}
	return pairs
}

// fill sets each field that is still empty, and whose column has a value.
func (pairs shownFields) fill(into any, d *Details) {
	for i := range pairs {
		pair := &pairs[i]
		if pair.emptyIn(d) {
			continue
		}
		field := reflect.ValueOf(into).Elem().FieldByIndex(pair.index)
		if !field.IsZero() {
			continue
		}
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			field = field.Elem()
		}
		switch target := field.Addr().Interface().(type) {
		case *time.Time:
			*target = Time(*pair.numberIn(d))
		case *bool:
			*target = true
		case *int64:
			*target = *pair.numberIn(d)
		default:
			if field.Kind() == reflect.String {
				field.SetString(*pair.textIn(d))
			} else {
				// The service wrote the text from such a value, so it decodes.
				_ = json.Unmarshal([]byte(*pair.textIn(d)), target)
			}
		}
	}
}
