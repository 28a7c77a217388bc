package legacy

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/journal"
)

// sample has a credit, and then two merged debits of a budget.
func sample() []string {
	return sealed([]string{
		"format",
		"2",
		"token",
		"",
		"previous",
		"0123456789abcdef",
		"nonce",
		"n",
		"generation",
		"3",
		"at",
		"5000",
		"operations",
		"9",
		"entries",
		"w\tc1\n3x\tcredit\t5000\t2\t150\t50\t50\t0\t150\t0",
		"merged",
		"7\t8\n0\nann\n\n5000\nw~b\tw\t1\t40\t0\t40\t0\nw\t\t2\t150\t0\t150\t0",
		"keys",
		`["w~b\td1","w~b\td\"2"]`,
		"accounts",
		"w\n[135,0,4,5000,150]\nw~b\n[25,0,3,5000,40]",
		"bytes",
		"700",
	})
}

func sealed(fields []string) []string {
	fields[3] = journal.TokenOf(fields)
	return fields
}

func TestMergedDebitsExpandToEntriesOnEveryLevel(t *testing.T) {
	record := ParseRecord(4, sample())
	var got []string
	for _, run := range record.ByAccount() {
		for _, e := range run {
			got = append(got, strings.TrimSpace(e.ID().Field()+"\t"+e.Row()))
		}
	}
	want := []string{
		"w\tc1\t3x\tcredit\t5000\t2\t150\t50\t50\t0\t150\t0",
		"w\td1\t\tdebit\t5000\t3\t143\t-7\t7\t0\t150\t0\t\t\t\tw~b\t\t\t\t\t\t\t2\t\tann",
		"w\td\"2\t\tdebit\t5000\t4\t135\t-8\t8\t0\t150\t0\t\t\t\tw~b\t\t\t\t\t\t\t3\t\tann",
		"w~b\td1\t=\tdebit\t5000\t2\t33\t-7\t7\t0\t40\t0\t\t\t\t\t\t\t\t\t\t\t\t\tann",
		"w~b\td\"2\t=\tdebit\t5000\t3\t25\t-8\t8\t0\t40\t0\t\t\t\t\t\t\t\t\t\t\t\t\tann",
	}
	if record.Fault != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v\nwant %q", got, record.Fault, want)
	}
}

func TestAnyChangeToARecordIsNoticed(t *testing.T) {
	// The first two fields say which reader the record is for.
	for i := 2; i < len(sample()); i++ {
		fields := sample()
		fields[i] += "1"
		if record := ParseRecord(
			4,
			fields,
		); !errors.Is(record.Fault, journal.ErrUnreadable) ||
			!slices.Equal(record.Fields, fields) {
			t.Errorf("with %q: %v", fields[i], record.Fault)
		}
	}
}

// FuzzRecord gives each changed record its right token, so that the parser meets the change.
func FuzzRecord(f *testing.F) {
	for i, field := range sample() {
		f.Add(uint8(i), field)
		f.Add(uint8(i), field[:len(field)/2])
	}
	f.Add(uint8(17), "1\n0\n\n\n5\na\ta\t1\t1\t0\t0\t0")
	f.Fuzz(func(t *testing.T, place uint8, value string) {
		fields := sample()
		fields[int(place)%len(fields)] = value
		record := ParseRecord(4, sealed(fields))
		if record.Fault != nil {
			if !errors.Is(record.Fault, journal.ErrUnreadable) ||
				record.Follows(journal.Position{Generation: 3, Sequence: 3, Token: "0123456789abcdef"}) {
				t.Fatalf("a faulty record is not held back: %v", record.Fault)
			}
			return
		}
		count := 0
		for _, run := range record.ByAccount() {
			count += int(journal.NewRun(run).Count)
		}
		if count == 0 || count != len(record.Entries) {
			t.Fatalf("%d entries make runs of %d", len(record.Entries), count)
		}
	})
}
