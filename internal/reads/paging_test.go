package reads

import (
	"testing"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

func FuzzBookmark(f *testing.F) {
	f.Add(bookmark(1_800_000_000_000, "a key"))
	f.Add(bookmark(-1, "\x00"))
	f.Fuzz(func(t *testing.T, text string) {
		at, name, err := parseBookmark(text)
		if err != nil {
			return
		}
		if at < 0 || at > persist.End.At || !ledger.Storable(name) {
			t.Errorf("accepted %d %q", at, name)
		}
		if againAt, againName, err := parseBookmark(
			bookmark(at, name),
		); err != nil || againAt != at ||
			againName != name {
			t.Errorf("%d %q came back as %d %q, %v", at, name, againAt, againName, err)
		}
	})
}
