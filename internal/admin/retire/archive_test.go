package retire

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

func packed(text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return file.Bytes()
}

func TestAFileThatIsThereCountsOnlyIfItHasTheMonthsEntries(t *testing.T) {
	stored := newTally()
	stored.add(line{"acme", "c1", ledger.Credit, 2, 50, 50, 0})
	stored.add(line{"acme", "d1", ledger.Debit, 3, -20, 30, 0})
	const (
		credit = `{"account":"acme","key":"c1","type":"credit","version":2,"delta":50,"balance":50,"held":0,"code":null}` + "\n"
		debit  = `{"account":"acme","key":"d1","type":"debit","version":3,"delta":-20,"balance":30,"held":0}` + "\n"
		other  = `{"account":"acme","key":"d1","type":"debit","version":3,"delta":-21,"balance":29,"held":0}` + "\n"
	)
	whole := packed(credit + debit)
	for name, content := range map[string][]byte{
		"whole": whole, "short of an entry": packed(credit), "in another order": packed(debit + credit),
		"with another amount": packed(credit + other), "cut off": whole[:len(whole)-4], "not packed": []byte(credit + debit),
	} {
		path := filepath.Join(t.TempDir(), "month.jsonl.gz")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := archive(t.Context(), nil, persist.Month{}, path, stored); (err == nil) != (name == "whole") {
			t.Errorf("a file that is %s gave %v", name, err)
		}
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, content) {
			t.Errorf("a file that is %s was changed (%v)", name, err)
		}
	}
}
