package importer

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

type terms struct {
	Amount int64           `json:"amount" is:"amount"`
	Every  ledger.Duration `json:"every,omitempty"`
	From   time.Time       `json:"from,omitzero"`
	Days   []string        `json:"days,omitempty"`
}

// request has a field of each kind that can be declared.
type request struct {
	Used     *int64           `json:"used,omitempty" is:"sum"`
	Priority *int             `json:"priority,omitempty"`
	Mode     string           `json:"mode,omitempty" enum:"even"`
	At       time.Time        `json:"at,omitzero"`
	One      *terms           `json:"one,omitempty"`
	Many     []terms          `json:"many,omitempty"`
	Only     ledger.AppliesTo `json:"only,omitempty"`
}

func TestAnyDeclaredFieldIsRead(t *testing.T) {
	berlin, _ := ledger.Zone("Europe/Berlin")
	fields := declared.Of[request]()
	read := func(name, text string) (r request, err error) {
		c := Arguments{Values: map[string]string{name: text}}.cells()
		fill(c, fields, &r, ^declared.Set(0), locale{sheet.Denomination{Currency: "EUR", Scale: 2}, berlin})
		return r, c.err
	}
	morning := time.Date(2026, 3, 25, 8, 30, 0, 0, time.UTC)
	midnight := time.Date(2026, 3, 24, 23, 0, 0, 0, time.UTC)
	for given, want := range map[string]request{
		"only model=a, model=B;model=c":      {Only: ledger.AppliesTo{"model": {"a", "B", "c"}}},
		`only {"model":["a,b"]}`:             {Only: ledger.AppliesTo{"model": {"a,b"}}},
		"used 0":                             {Used: new(int64(0))},
		"priority 0":                         {Priority: new(0)},
		"mode EVEN":                          {Mode: "even"},
		"at 2026-03-25T08:30:00Z":            {At: morning},
		"at 2026-03-25T03:30:00.000-05:00":   {At: morning},
		"at 2026-03-25 08:30:00 UTC":         {At: morning},
		"at 25.03.2026 09:30":                {At: morning},
		"at 3/25/2026 9:30 am":               {At: morning},
		"at 46106.3958333333":                {At: morning},
		"at 2026-03-25":                      {At: midnight},
		"one amount=1.50, from=2026-03-25":   {One: &terms{Amount: 150, From: midnight}},
		`one {"amount":150,"days":["mon"]}`:  {One: &terms{Amount: 150, Days: []string{"mon"}}},
		"many amount=1,every=1h; amount=2.5": {Many: []terms{{Amount: 100, Every: ledger.Duration(time.Hour)}, {Amount: 250}}},
	} {
		name, text, _ := strings.Cut(given, " ")
		if got, err := read(name, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", given, got, err)
		}
	}
	for given, want := range map[string]string{
		"only model=a,b":          `"b" is not NAME=VALUE`,
		"used 1,234":              "has a comma",
		"at 03/04/2026":           "is ambiguous",
		"at 2026-03-25 09:30 CET": "is not a time",
		"one amount=1,50":         `"50" is not NAME=VALUE`,
		"one amount=1,amount=2":   "given twice",
		"one amount=1;amount=2":   "is not JSON",
		"one days=mon":            "write the whole as JSON",
	} {
		name, text, _ := strings.Cut(given, " ")
		if _, err := read(name, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", given, err, want)
		}
	}
}
