package journal

import (
	"encoding/json"
	"errors"
	"maps"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func FuzzArraysAgreeWithTheirEntries(f *testing.F) {
	f.Add("model", `a "b", {c}: [d] \`, `{"delta":[1,`)
	f.Add(`":[`, "<\u2028>", `{"metadata":[{"a`)
	f.Fuzz(func(t *testing.T, name, value, damaged string) {
		var deltas, refs, metadata Array
		names := []string{"delta", "ref", "metadata"}
		if err := (&Run{Count: 2, Columns: damaged}).Split(
			names,
			&deltas,
			&refs,
			&metadata,
		); err != nil &&
			!errors.Is(err, ErrDamagedRun) {
			t.Errorf("%q gave %v", damaged, err)
		}
		_ = maps.Collect(Members(damaged))
		if !ledger.Storable(name) || !ledger.Storable(value) {
			return
		}
		object, _ := json.Marshal(ledger.Metadata{"!" + name: "before", name: value, name + "~": "after"})
		run := NewRun(
			[]*Entry{{Delta: -3, Details: Details{Ref: value}}, {Delta: 4, Details: Details{Metadata: string(object)}}},
		)
		if err := run.Split(names, &deltas, &refs, &metadata); err != nil {
			t.Fatal(err)
		}
		if deltas.Number(0, 0) != -3 || refs.Text(0) != value || refs.Text(1) != "" || metadata.Raw(0) != "" ||
			maps.Collect(Members(metadata.Raw(1)))[name] != value {
			t.Errorf("%s was split into %q, %q and %q", run.Columns, deltas, refs, metadata)
		}
	})
}
