package journal

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

// sample has three commands. The first is refused. The second is a debit of 7 on a budget, which takes 5
// from a grant of its wallet. The third is a transfer of 10, after which a grant of the receiver lapses.
func sample() []string { return sampleWith("", "") }

// sampleWith replaces some text in the sample's effects, which are written here as JSON.
func sampleWith(old, changed string) []string {
	effects := strings.Replace(`[[
		"w~b", [40,0,1,1,40,0], "[33,0,2,5000,40,0,0]",
		"w", [150,2,2,1,150,0], "[133,2,4,5000,150,0,0]",
		"idle", [], "",
		"shop", [1,0,1,1,9007199254740990,0], "[10,0,3,5000,8,1,0]"],
		["promo", "§lapse/promo"],
		[],
		[50,1,2,5,0,1,2,1,-7,0,1,-6,2,-7,0,9,3,2,-10,0,10,-16,4,10,0,50,1,4,1,0,98,2,20,3,4,-1,0]]`, old, changed, 1)
	return []string{
		"format", "3",
		"token", "0123456789abcdef",
		"keys", packJSON(`["w\tno","w~b\td\"1","w\tt1"]`),
		"commands", "=\n\n3x\t\t\t\tshop\n",
		"previous", "fedcba9876543210", "nonce", "n", "generation", "3", "at", "5000", "operations", "9",
		"effects", packJSON(effects),
		"bytes", "700",
	}
}

// packJSON turns JSON into MessagePack. A text that is itself a list becomes a packed row.
func packJSON(text string) string {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return string(appendPacked(nil, value))
}

func appendPacked(packed []byte, value any) []byte {
	switch value := value.(type) {
	case float64:
		return msgp.AppendInt64(packed, int64(value))
	case string:
		if strings.HasPrefix(value, "[") {
			value = packJSON(value)
		}
		return msgp.AppendString(packed, value)
	default:
		packed = msgp.AppendArrayHeader(packed, uint32(len(value.([]any))))
		for _, item := range value.([]any) {
			packed = appendPacked(packed, item)
		}
		return packed
	}
}

func TestMovementsBecomeEntriesByRunningSums(t *testing.T) {
	record := ParseRecord(4, sample())
	if record.Fault != nil {
		t.Fatal(record.Fault)
	}
	entry := func(e Entry, details Details) Entry {
		e.At = 5000
		e.Details = details
		return e
	}
	want := []Entry{
		entry(Entry{Account: "w~b", Key: `d"1`, Fingerprint: Implied, Type: "debit",
			Version: 2, Delta: -7, Amount: 7, Balance: 33, TotalInLow: 40,
		}, Details{Grants: `[{"account":"w","amount":5,"grant":"promo"}]`}),
		entry(Entry{Account: "w", Key: `d"1`, Type: "debit",
			Version: 3, Delta: -7, Amount: 7, Balance: 143, Held: 2, TotalInLow: 150,
		}, Details{Counterparty: "w~b", PeerVersion: 2, Grants: `[{"amount":5,"grant":"promo"}]`}),
		entry(Entry{Account: "w", Key: "t1", Fingerprint: "3x", Type: "transfer_out",
			Version: 4, Delta: -10, Amount: 10, Balance: 133, Held: 2, TotalInLow: 150,
		}, Details{Counterparty: "shop", PeerVersion: 2}),
		entry(Entry{Account: "shop", Key: "t1", Type: "transfer_in",
			Version: 2, Delta: 10, Amount: 10, Balance: 11, TotalInLow: 8, TotalInHigh: 1,
		}, Details{Counterparty: "w", PeerVersion: 4}),
		entry(Entry{Account: "shop", Key: "§lapse/promo", Type: "lapse",
			Version: 3, Delta: -1, Amount: 1, Balance: 10, TotalInLow: 8, TotalInHigh: 1,
		}, Details{Grants: `[{"amount":1,"grant":"promo"}]`}),
	}
	if !slices.Equal(record.Entries, want) {
		t.Errorf("got  %+v\nwant %+v", record.Entries, want)
	}
	if len(record.Accounts) != 3 || record.Accounts[2].Counters != "[8,1,0]" {
		t.Errorf("the accounts that changed are %+v", record.Accounts)
	}
}

func TestARecordWhoseSumsMissItsRowsIsRefused(t *testing.T) {
	for name, change := range map[string][2]string{
		"a delta":              {"1,-6,2,-7,0", "1,-6,2,-8,0"},
		"what is held":         {"[133,2,4", "[133,3,4"},
		"a version":            {"[33,0,2", "[33,0,3"},
		"the total in":         {"5000,8,1,", "5000,8,0,"},
		"an idle account":      {"20,3,4,-1,0", "20,3,4,-1,0,17,3,3,0,0"},
		"a part with no entry": {"20,3,4,-1,0", "20,3,4,-1,0,50,1,4,1,0"},
		"another's command":    {"9,3,2,-10", "9,2,2,-10"},
	} {
		if record := ParseRecord(4, sampleWith(change[0], change[1])); !errors.Is(record.Fault, ErrUnreadable) {
			t.Errorf("with %s wrong, the record is taken", name)
		}
	}
}

func TestAnyChangeToARecordIsNoticed(t *testing.T) {
	sealed := sample()
	sealed[3] = TokenOf(sealed)
	if err := CheckToken(sealed); err != nil {
		t.Fatal(err)
	}
	for i := range sealed {
		fields := slices.Clone(sealed)
		fields[i] += "1"
		if CheckToken(fields) == nil && ParseRecord(4, fields).Fault == nil {
			t.Errorf("with %q the record is taken", fields[i])
		}
	}
}

func FuzzRecord(f *testing.F) {
	for i, field := range sample() {
		f.Add(uint8(i), field)
		f.Add(uint8(i), field[:len(field)/2])
	}
	f.Fuzz(func(t *testing.T, place uint8, value string) {
		fields := sample()
		fields[int(place)%len(fields)] = value
		record := ParseRecord(4, fields)
		if record.Fault != nil {
			if !errors.Is(record.Fault, ErrUnreadable) || record.Follows(Position{3, 3, "fedcba9876543210"}) {
				t.Fatalf("a faulty record is not held back: %v", record.Fault)
			}
			return
		}
		count := 0
		for _, run := range record.ByAccount() {
			count += int(NewRun(run).Count)
		}
		if count == 0 || count != len(record.Entries) {
			t.Fatalf("%d entries make runs of %d", len(record.Entries), count)
		}
	})
}

func TestOnlyTheClaimOfAHoldThatARecordMakesIsNew(t *testing.T) {
	hold := func(account, name string) Claim {
		return Claim{ClaimID: ClaimID{Account: account, Kind: ClaimHold, Name: name}}
	}
	record := Record{
		Entries: []Entry{
			{Account: "w~b", Key: "r1", Type: "renewal", Fingerprint: "x"},
			{Account: "w~b", Key: "h2", Type: "hold", Fingerprint: "x"},
			{Account: "w", Key: "h2", Type: "hold", Fingerprint: Unnamed},
			{Account: "w", Key: "r2", Type: "renewal", Fingerprint: "x"},
			{Account: "w", Key: "h3", Type: "hold", Fingerprint: "x"},
		},
		// The wallet's own hold h2 is an earlier one, which only has the name of its budget's.
		Claims: []Claim{hold("w~b", "h1"), hold("w~b", "h2"), hold("w", "h2"), hold("w", "h3")},
	}
	record.markNewHolds()
	for i, want := range []bool{false, true, false, true} {
		if claim := record.Claims[i]; claim.IsNew != want {
			t.Errorf("%v is new: %t, want %t", claim.ClaimID, claim.IsNew, want)
		}
	}
}
