package declared_test

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

type window struct {
	Days  []string        `json:"days,omitempty" enum:"mon,tue" max:"2"`
	Pause ledger.Duration `json:"pause,omitempty" default:"10m"`
	Seen  int64           `json:"seen,omitempty" readonly:"true"`
}

// Inner is embedded at an offset that is not zero.
type Inner struct {
	Mode    string   `json:"mode,omitempty" default:"even"`
	Window  *window  `json:"window,omitempty"`
	Windows []window `json:"windows,omitempty" max:"3"`
}

// sample has a field of each shape.
type sample struct {
	Name     string    `json:"name,omitempty"`
	Amount   int64     `json:"amount,omitempty" is:"amount" zero:"Zero"`
	Count    int       `json:"count,omitempty"`
	Priority *int      `json:"priority,omitempty" min:"0" max:"100"`
	Force    bool      `json:"force,omitempty"`
	At       time.Time `json:"at,omitzero"`
	Inner
	Metadata ledger.Metadata `json:"metadata,omitempty"`
	Zero     bool            `json:"-"`
}

var fields = declared.Of[sample]()

func TestGivenAgreesWithReflection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		full := sample{
			Name:     "n",
			Amount:   -1,
			Count:    2,
			Priority: new(0),
			Force:    true,
			At:       time.Unix(0, 0),
			Inner:    Inner{Mode: "m", Window: &window{}, Windows: []window{{}}},
			Metadata: ledger.Metadata{"": ""},
		}
		v := sample{
			At:       time.Time{}.In(time.FixedZone("", 60)),
			Metadata: ledger.Metadata{},
			Zero:     rapid.Bool().Draw(t, "zero"),
		}
		var want declared.Set
		for _, f := range fields.Fields {
			if rapid.Bool().Draw(t, f.Name) {
				fields.Copy(&v, &full, f.Name)
				want |= f.Bit
			} else if f.Name == "amount" && v.Zero {
				want |= f.Bit
			}
			if _, set := f.In(reflect.ValueOf(v)); set != (want&f.Bit != 0) {
				t.Errorf("%s: set is %t", f.Name, set)
			}
		}
		if got := fields.Given(&v); got != want {
			t.Errorf("got %b, want %b", got, want)
		}
	})
}

func TestZeroIsKeptWhereItDiffersFromAbsence(t *testing.T) {
	var v sample
	for name, value := range map[string]any{
		"amount":   int64(0),
		"count":    int64(0),
		"priority": int64(0),
		"force":    false,
		"at":       time.UnixMilli(1500).UTC(),
	} {
		fields.Put(&v, fields.Field(name), value)
	}
	all := ^declared.Set(0)
	want := `,"amount":0,"priority":0,"at":"1970-01-01T00:00:01.5Z"`
	if got := string(fields.AppendMembers(nil, &v, all)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	want = `,"zero_amount":true,"priority":0,"at":1500`
	if got := string(fields.AppendForLua(nil, &v, all)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDefaultsAreFilledInACopyAndLeftOutOfWhatIsStated(t *testing.T) {
	first := sample{Inner: Inner{Window: &window{Seen: 1}, Windows: []window{{Days: []string{"mon"}, Pause: 1e9}}}}
	filled := first
	fields.FillDefaults(&filled)
	hasDefaults := filled.Mode == "even" && filled.Window.Pause == ledger.Duration(10*time.Minute)
	if !hasDefaults || filled.Window.Seen != 0 || first.Window.Seen != 1 {
		t.Errorf("got %+v from %+v", filled.Window, first.Window)
	}
	const want = `{"count":0,"window":{},"windows":[{"days":["mon"],"pause":"1s"}]}`
	if got := string(fields.AppendStated(nil, &filled, []string{"count"})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := fields.Stated(&filled); got != fields.Named("window", "windows") {
		t.Errorf("stated: %b", got)
	}
}

func TestATypeHasItsOwnBoundsAndDefaults(t *testing.T) {
	table := declared.Bind(fields, []*declared.Operation{
		{Needs: "amount"},
		{May: "amount priority", Min: map[string]int64{"amount": -5}, Defaults: map[string]string{"priority": "50"}},
	})
	plain, signed := table[0].Fields[1], table[1].Fields[1]
	if plain.Min != 1 || !plain.Required || signed.Min != -5 || signed.Required {
		t.Errorf("got %+v and %+v", plain, signed)
	}
	if fifty := reflect.ValueOf(50); table[0].Fields[3].IsDefault(fifty) || !table[1].Fields[3].IsDefault(fifty) {
		t.Error("the default is not the second type's alone")
	}
}
