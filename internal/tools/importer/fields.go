package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// fill sets some declared fields of v from the cells of their names.
func fill[T any](c *cells, fields *declared.Struct[T], v *T, which declared.Set, at locale) {
	for _, f := range fields.Fields {
		text := c.Get(f.Name)
		if text == "" || which&f.Bit == 0 {
			continue
		}
		if f.Kind >= declared.List {
			c.fail(c.compound(f, text, at, fields.Pointer(v, f)))
			continue
		}
		value, err := c.scalar(f, text, at)
		if err != nil {
			c.fail(err)
			continue
		}
		fields.Put(v, f, value)
	}
}

// scalar reads a value that is no list and no object.
func (c *cells) scalar(f *declared.Field, text string, at locale) (any, error) {
	switch {
	case f.Money():
		return c.amounts.Read(f.Name, text, at.Denomination)
	case f.Kind == declared.Integer:
		// A data frame writes 2.0 in a column that has gaps.
		number, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
		if err != nil {
			return nil, fmt.Errorf("%s %.40q is not a whole number in plain digits", f.Name, text)
		}
		return number, nil
	case f.Kind == declared.Boolean:
		if sheet.IsOneOf(text, "true", "yes", "y", "1") {
			return true, nil
		}
		if sheet.IsOneOf(text, "false", "no", "n", "0") {
			return false, nil
		}
		return nil, fmt.Errorf("%s %.40q is not true or false", f.Name, text)
	case f.Kind == declared.Duration:
		var d ledger.Duration
		if err := d.UnmarshalText([]byte(strings.ToLower(text))); err != nil {
			return nil, fmt.Errorf("%s %w", f.Name, err)
		}
		return d, nil
	case f.Kind == declared.Time:
		t, err := c.dates.ReadTime(text, at.zone)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		return t, nil
	case f.Enum != nil, f.Name == "every":
		return strings.ToLower(width.Fold.String(text)), nil
	case f.Is == "currency":
		return strings.ToUpper(width.Fold.String(text)), nil
	case f.Is == "key" && !c.verbatim:
		return sheet.UnescapeFormulas(text), nil
	default:
		return text, nil
	}
}

// compound reads the API's JSON or, for an object or a list of them, the shorter
// "period=day,amount=50.00;period=month,amount=900.00".
func (c *cells) compound(f *declared.Field, text string, at locale, into any) error {
	encoded := []byte(text)
	isJSON := strings.ContainsAny(text[:1], "[{")
	if restriction, isRestriction := into.(*ledger.AppliesTo); isRestriction && !isJSON {
		return readRestriction(text, restriction)
	}
	if Members(f) != nil && !isJSON {
		var err error
		encoded, err = c.pairsToJSON(f, text, at)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if err := json.Unmarshal(encoded, into, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s %.40q is not JSON as the API takes it: %w", f.Name, text, err)
	}
	return nil
}

// readRestriction reads the short form of applies_to, such as "model=large,model=vision".
func readRestriction(text string, into *ledger.AppliesTo) error {
	restriction := ledger.AppliesTo{}
	// The short form of other lists has semicolons between its items, so either sign may be expected here.
	for pair := range strings.SplitSeq(strings.ReplaceAll(text, ";", ","), ",") {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return fmt.Errorf("applies_to: %.40q is not NAME=VALUE; write it as model=large,model=vision", pair)
		}
		name = strings.TrimSpace(name)
		restriction[name] = append(restriction[name], strings.TrimSpace(value))
	}
	*into = restriction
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

// pairsToJSON turns the short form of an object, or of a list of them, into the API's.
func (c *cells) pairsToJSON(f *declared.Field, text string, at locale) ([]byte, error) {
	// Commas stand between the pairs here, so an amount can have none.
	inner := cells{
		amounts:  &sheet.AmountStyle{MinorUnits: c.amounts.MinorUnits, Mark: '.'},
		dates:    c.dates,
		verbatim: true,
	}
	var objects []map[string]any
	for item := range strings.SplitSeq(text, ";") {
		object, err := inner.object(Members(f), item, at)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	if f.Kind == declared.Object && len(objects) == 1 {
		return json.Marshal(objects[0])
	}
	return json.Marshal(objects)
}

// object reads pairs such as "period=day,amount=50.00".
func (c *cells) object(members []*declared.Field, text string, at locale) (map[string]any, error) {
	object := map[string]any{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, "=")
		name = sheet.ColumnName(name)
		value = strings.TrimSpace(value)
		i := slices.IndexFunc(members, func(f *declared.Field) bool { return f.Name == name })
		var err error
		switch {
		case i < 0 || value == "":
			names := strings.Join(layoutOf(members).optional, ", ")
			err = fmt.Errorf("%.40q is not NAME=VALUE with a name out of %s", pair, names)
		case object[name] != nil:
			err = fmt.Errorf("%s is given twice", name)
		case members[i].Kind >= declared.List:
			err = fmt.Errorf("with %s, write the whole as JSON", name)
		default:
			object[name], err = c.scalar(members[i], value, at)
		}
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}
