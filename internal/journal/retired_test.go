package journal

import (
	"bytes"
	"compress/flate"
	"errors"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

// FuzzRemains deflates its input, so that the parser meets it.
func FuzzRemains(f *testing.F) {
	line := "k\t" + (&Entry{Fingerprint: Implied, Type: ledger.Debit, Amount: 5}).Row() + "\n"
	for _, seed := range []string{line, line + line, line[:len(line)/2], "", "k\t\t\n\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		var packed bytes.Buffer
		deflater, _ := flate.NewWriter(&packed, flate.NoCompression)
		_, _ = deflater.Write([]byte(lines))
		_ = deflater.Close()
		entries, err := (&Remains{Account: "a", Version: 1 << 40, Lines: packed.Bytes()}).Entries()
		if err != nil {
			if !errors.Is(err, ErrDamagedRun) || entries != nil || lines == line {
				t.Fatalf("%d entries, and %v", len(entries), err)
			}
			return
		}
		for i, e := range entries {
			if !e.Retired || e.Account != "a" || e.Version != 1<<40-int64(len(entries)-1-i) {
				t.Fatalf("entry %d of %d is %+v", i, len(entries), e)
			}
		}
	})
}
