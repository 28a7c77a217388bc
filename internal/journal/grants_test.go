package journal

import (
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

var awkwardNames = []string{"promo", `a"}]`, `a\`, `a","held":1,"x":"`, "],[", "§allowance/1-2"}

// FuzzParts holds the quick reader of parts to what a JSON decoder reads.
func FuzzParts(f *testing.F) {
	for _, name := range awkwardNames {
		f.Add(name, "", int64(1), int64(0))
		f.Add(name, "acme", ledger.MaxAmount, int64(-3))
	}
	f.Fuzz(func(t *testing.T, name, owner string, amount, other int64) {
		if !utf8.ValidString(name) || !utf8.ValidString(owner) {
			t.Skip("no key or id has such bytes")
		}
		parts := []ledger.GrantPart{
			{Grant: name, Account: owner, Amount: amount, Held: other},
			{Grant: name, Carried: other, Repaid: amount},
		}
		e := Entry{Details: Details{Grants: string(AppendPart(AppendPart(nil, &parts[0]), &parts[1])) + "]"}}
		var decoded []ledger.GrantPart
		if err := json.Unmarshal([]byte(e.Grants), &decoded); err != nil || !slices.Equal(decoded, parts) {
			t.Fatalf("%s decodes to %+v, %v", e.Grants, decoded, err)
		}
		if got := e.Parts(); !slices.Equal(got, parts) {
			t.Errorf("%s gave %+v, want %+v", e.Grants, got, parts)
		}
	})
}

func TestCountersSurviveTheirText(t *testing.T) {
	withGrants := Counters{TotalInLow: ledger.MaxAmount, Due: 7, Spent: [4]int64{1, 2, 3, 4}}
	for i, name := range awkwardNames {
		grant := Grant{Grant: name, Amount: 9, Remaining: 8, Held: 7, Priority: i, ExpiresAt: 5, Version: 4}
		later, restricted := grant, grant
		later.StartsAt = 3
		restricted.AppliesTo = `{"model":["` + name + `"]}`
		withGrants.Grants = append(withGrants.Grants, later, restricted, grant)
	}
	withRare := Counters{Rare: Rare{Pinned: 3, Plan: &Plan{From: 1}, PostedVersion: 2, MovedVersion: 3}}
	withBoth := withGrants
	withBoth.Rare = withRare.Rare

	for _, counters := range []Counters{{}, withGrants, withRare, withBoth} {
		state := State{Counters: counters.Text()}
		got, err := ParseCounters(state.Counters)
		if err != nil || !reflect.DeepEqual(got, counters) {
			t.Errorf("%s gave %+v, %v", state.Counters, got, err)
		}
		if state.Due() != counters.Due || state.HasUnposted() != (counters.MovedVersion > 0) {
			t.Errorf("%s is due at %d, and unposted: %t", state.Counters, state.Due(), state.HasUnposted())
		}
	}
}

func FuzzCounters(f *testing.F) {
	f.Add((&Counters{Grants: []Grant{{Grant: "a"}}, Rare: Rare{Lent: 1}}).Text())
	f.Add("[0,0")
	f.Add(`[0,0,0,0,0,0,0,0,0,0,0,0,0,0,[[1,1,1,1,1,1,"\]`)
	f.Fuzz(func(t *testing.T, text string) {
		counters, err := ParseCounters(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		if again, err := ParseCounters(counters.Text()); err != nil || again.Text() != counters.Text() {
			t.Errorf("%q is read, but written as %q: %v", text, counters.Text(), err)
		}
	})
}
