package journal

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// Remains is what stays of some consecutive runs of an account once they are retired.
type Remains struct {
	Account string
	// Version is that of the last entry.
	Version int64
	// Lines has a line for each entry, its key and then its row, deflated.
	Lines []byte
}

// remnant returns what the replay of an entry's key needs. An entry keeps its type
// only where that decides an answer, so a retired debit is nothing to refund.
func (e *Entry) remnant() Entry {
	left := Entry{Key: e.Key, Fingerprint: e.Fingerprint}
	switch {
	case e.Fingerprint == Implied && e.Metadata == "":
		// The type and the amount give the fingerprint, and are shorter than it.
		left.Type = e.Type
		left.Amount = e.Amount
	case e.Fingerprint == Implied:
		left.Fingerprint = e.Request()
	case e.Type == ledger.Hold:
		left.Type = e.Type
	case e.Type == ledger.Void, e.Type == ledger.Rejection:
		left.Type = e.Type
		left.Ref = e.Ref
	case e.HasLegs(), e.Type == ledger.TransferIn, e.Type == ledger.Posted, e.Type == ledger.Return,
		e.Type == ledger.Reversal, e.Type == ledger.Refund && e.Fingerprint == Own:
		left.Legs = e.Legs
		left.Type = e.Type
		left.Delta = e.Delta
		left.Counterparty = e.Counterparty
		// All that matters later is whether the other side was written in the same step.
		left.PeerVersion = min(1, e.PeerVersion)
	}
	if !e.Named() {
		// Either no key stands for it, or it is of format 1 and the table operations has its key.
		left.Key = ""
	}
	return left
}

// Retirer turns entries into their Remains. Its zero value is ready to use.
type Retirer struct{ deflater *flate.Writer }

// Remains takes all the entries of some consecutive runs. Those for which keepsMetadata is true keep their metadata.
func (r *Retirer) Remains(entries []Entry, keepsMetadata func(*Entry) bool) Remains {
	var lines bytes.Buffer
	// The level is valid, and a buffer takes every write.
	if r.deflater == nil {
		r.deflater, _ = flate.NewWriter(nil, flate.DefaultCompression)
	}
	r.deflater.Reset(&lines)
	for i := range entries {
		left := entries[i].remnant()
		if keepsMetadata(&entries[i]) {
			left.Metadata = entries[i].Metadata
		}
		_, _ = io.WriteString(r.deflater, left.Key+"\t"+left.Row()+"\n")
	}
	_ = r.deflater.Close()
	last := &entries[len(entries)-1]
	return Remains{Account: last.Account, Version: last.Version, Lines: lines.Bytes()}
}

// Entries returns the entries, which are all marked as retired and have no time.
func (r *Remains) Entries() ([]Entry, error) {
	text, err := io.ReadAll(flate.NewReader(bytes.NewReader(r.Lines)))
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	entries := make([]Entry, len(lines))
	for i := 0; i < len(lines) && err == nil; i++ {
		e := &entries[i]
		key, row, _ := strings.Cut(lines[i], "\t")
		err = e.Parse(KeyID{r.Account, key}.Field(), row)
		e.Version = r.Version - int64(len(lines)-1-i)
		e.Retired = true
	}
	if err != nil {
		return nil, fmt.Errorf(
			"the retired keys of %q up to version %d are %w: %w",
			r.Account,
			r.Version,
			ErrDamagedRun,
			err,
		)
	}
	return entries, nil
}

// RetiredUse returns the entry that a key stands for among an account's retired ones, or nil.
func RetiredUse(entries []Entry, key string) *Entry {
	for i := range entries {
		e := &entries[i]
		switch {
		case e.Named() && e.Key == key:
			use := *e
			if use.Fingerprint == Implied {
				use.Fingerprint = use.Request()
				use.Type = ""
			}
			return &use
		case e.Type == ledger.Void && e.Ref == key:
			return &Entry{Account: e.Account, Key: key, Fingerprint: Voided, Type: e.Type, Version: e.Version}
		}
	}
	return nil
}
