package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// locale is what an account's amounts and times are read in.
type locale struct {
	denomination
	zone *time.Location
}

func localeOf(terms *ledger.Terms) locale {
	return locale{denomination{terms.Currency, terms.Scale}, terms.Location()}
}

// fill sets some declared fields of v from the cells of their names.
func fill[T any](c *cells, fields *declared.Struct[T], v *T, which declared.Set, at locale) {
	for _, f := range fields.Fields {
		text := c.get(f.Name)
		if text == "" || which&f.Bit == 0 {
			continue
		}
		if f.Kind >= declared.List {
			c.fail(c.compound(f, text, at, fields.Pointer(v, f)))
		} else if value, err := c.scalar(f, text, at); err != nil {
			c.fail(err)
		} else {
			fields.Put(v, f, value)
		}
	}
}

func (c *cells) scalar(f *declared.Field, text string, at locale) (any, error) {
	switch {
	case f.Money():
		return c.amounts.read(f.Name, text, at.denomination)
	case f.Kind == declared.Integer:
		// A data frame writes 2.0 in a column that has gaps.
		number, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
		if err != nil {
			return nil, fmt.Errorf("%s %.40q is not a whole number in plain digits", f.Name, text)
		}
		return number, nil
	case f.Kind == declared.Boolean:
		if yes := among([]string{"true", "yes", "y", "1"}, text); yes || among([]string{"false", "no", "n", "0"}, text) {
			return yes, nil
		}
		return nil, fmt.Errorf("%s %.40q is not true or false", f.Name, text)
	case f.Kind == declared.Duration:
		var d ledger.Duration
		if err := d.UnmarshalText([]byte(strings.ToLower(text))); err != nil {
			return nil, fmt.Errorf("%s %w", f.Name, err)
		}
		return d, nil
	case f.Kind == declared.Time:
		t, err := c.dates.readTime(text, at.zone)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		return t, nil
	case f.Enum != nil, f.Name == "every":
		return strings.ToLower(width.Fold.String(text)), nil
	case f.Is == "currency":
		return strings.ToUpper(width.Fold.String(text)), nil
	case f.Is == "key" && !c.typed:
		return undefuse(text), nil
	default:
		return text, nil
	}
}

// compound reads the API's JSON or, for an object or a list of them, the shorter
// "period=day,amount=50.00;period=month,amount=900.00".
func (c *cells) compound(f *declared.Field, text string, at locale, into any) error {
	encoded := []byte(text)
	if members := Members(f); members != nil && !strings.ContainsAny(text[:1], "[{") {
		// Commas part the members here, so an amount can have none.
		inner := cells{amounts: &amountStyle{minorUnits: c.amounts.minorUnits, given: '.'}, dates: c.dates, typed: true}
		var objects []map[string]any
		for item := range strings.SplitSeq(text, ";") {
			object, err := inner.pairs(members, item, at)
			if err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
			objects = append(objects, object)
		}
		var value any = objects
		if f.Kind == declared.Object && len(objects) == 1 {
			value = objects[0]
		}
		encoded, _ = json.Marshal(value)
	}
	if err := json.Unmarshal(encoded, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s %.40q is not JSON as the API takes it: %w", f.Name, text, err)
	}
	return nil
}

// Members gives the fields that a request can set in an object, or in the
// objects of a list. It is nil for any other field.
func Members(f *declared.Field) []*declared.Field {
	if f.Kind == declared.List {
		f = f.Item
	}
	return slices.DeleteFunc(slices.Clone(f.Fields), func(member *declared.Field) bool { return member.ReadOnly })
}

func (c *cells) pairs(members []*declared.Field, text string, at locale) (map[string]any, error) {
	object := map[string]any{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		name, value = columnName(name), strings.TrimSpace(value)
		i := slices.IndexFunc(members, func(f *declared.Field) bool { return f.Name == name })
		var err error
		switch {
		case i < 0 || value == "":
			err = fmt.Errorf("%.40q is not NAME=VALUE with a name out of %s", pair, list(layoutOf(members).optional))
		case object[name] != nil:
			err = fmt.Errorf("%s is given twice", name)
		case members[i].Kind >= declared.List:
			err = errors.New("with " + name + ", write the whole as JSON")
		default:
			object[name], err = c.scalar(members[i], value, at)
		}
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}
