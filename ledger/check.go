package ledger

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

// Times within these fit every form that the stores use.
var (
	earliestTime = time.Unix(1, 0)
	latestTime   = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// checkFields checks the fields of a struct against their tags. A message puts prefix before a name.
func checkFields(prefix string, fields []*declared.Field, of reflect.Value) *Problem {
	for _, f := range fields {
		if problem := checkField(prefix, f, of); problem != nil {
			return problem
		}
	}
	return nil
}

func checkField(prefix string, f *declared.Field, of reflect.Value) *Problem {
	value, set := f.In(of)
	switch {
	case set && !f.ReadOnly:
		return checkValue(prefix+f.Name, f, value)
	case !f.Required:
		return nil
	case f.Kind == declared.Integer:
		return Invalid("%s is required, as %s", prefix+f.Name, f.Wants())
	default:
		return Invalid("%s is required", prefix+f.Name)
	}
}

func checkValue(name string, f *declared.Field, value reflect.Value) *Problem {
	switch f.Kind {
	case declared.Text:
		return checkText(name, f, value.String())
	case declared.Integer:
		n := value.Int()
		if n < f.Min || n > f.Max {
			return Invalid("%s must be %s, not %d", name, f.Wants(), n)
		}
	case declared.Duration:
		n := value.Int()
		if n < f.Min || n > f.Max {
			return Invalid("%s must be %s", name, f.Wants())
		}
	case declared.Time:
		t := declared.TimeOf(value)
		if t.Before(earliestTime) || t.After(latestTime) {
			return Invalid("%s must be after the start of 1970 and before 2200, not %s",
				name, t.Format(time.RFC3339))
		}
	case declared.List:
		return checkList(name, f, value)
	case declared.Object:
		if problem := checkFields(name+": ", f.Fields, value); problem != nil {
			return problem
		}
		if whole, ok := value.Addr().Interface().(interface{ check() *Problem }); ok {
			return whole.check()
		}
	case declared.Other:
		if labels, ok := reflect.TypeAssert[interface{ Check() *Problem }](value); ok {
			return labels.Check()
		}
	}
	return nil
}

func checkList(name string, f *declared.Field, list reflect.Value) *Problem {
	if int64(list.Len()) > f.Max {
		return Invalid("%s has %d items; the limit is %d", name, list.Len(), f.Max)
	}
	for i := range list.Len() {
		if problem := checkValue(name, f.Item, list.Index(i)); problem != nil {
			return problem
		}
	}
	return nil
}

func checkText(name string, f *declared.Field, text string) *Problem {
	switch {
	case f.Is == "id":
		return CheckID(name, text)
	case f.Is == "key":
		return CheckKey(name, text)
	case f.Is == "currency" && !isCurrency(text):
		return Invalid("%s %.40q must be 1 to %d of A-Z 0-9 _", name, text, MaxCurrencyLength)
	case f.Is == "zone":
		if _, err := Zone(text); err != nil {
			return Invalid("%s %.60q is not an IANA zone such as Europe/Berlin", name, text)
		}
	case f.Enum != nil && !slices.Contains(f.Enum, text):
		return Invalid("%s %.40q is not %s", name, text, oneOf(f.Enum))
	case f.Pattern != nil && !f.Pattern.MatchString(text):
		return Invalid("%s %.40q must match %s", name, text, f.Pattern)
	case !Storable(text):
		return Invalid("%s contains NUL or invalid UTF-8", name)
	}
	return nil
}

func isCurrency(text string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return len(text) <= MaxCurrencyLength && strings.Trim(text, allowed) == ""
}

// oneOf writes "a, b or c".
func oneOf(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
