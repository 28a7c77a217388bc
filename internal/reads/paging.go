package reads

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

var errBadBookmark = ledger.Invalid(`after must be the "next" of an earlier page of this list`)

// bookmark says where a page ended, by the time and the name of its last row.
func bookmark(at int64, name string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(at, 10) + " " + name))
}

// parseBookmark undoes bookmark. No text gives zeros, which are before every row.
func parseBookmark(text string) (at int64, name string, err error) {
	if text == "" {
		return 0, "", nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return 0, "", errBadBookmark
	}
	number, name, hasBoth := strings.Cut(string(decoded), " ")
	at, err = strconv.ParseInt(number, 10, 64)
	if err != nil || !hasBoth || at < 0 || at > persist.End.At || !ledger.Storable(name) {
		return 0, "", errBadBookmark
	}
	return at, name, nil
}

// entryMark is an entry's place in the order of an account's history.
type entryMark struct {
	persist.Place
	// part is 0 for the account's own entry, and n+1 for one of its shard n.
	part int
}

func (m entryMark) bookmark() *string {
	return new(bookmark(m.At, strconv.FormatInt(m.Version, 10)+" "+strconv.Itoa(m.part)))
}

// parseEntryMark undoes entryMark.bookmark. No text gives the zero mark.
func parseEntryMark(text string) (entryMark, error) {
	if text == "" {
		return entryMark{}, nil
	}
	at, name, err := parseBookmark(text)
	if err != nil {
		return entryMark{}, err
	}
	versionText, partText, _ := strings.Cut(name, " ")
	version, versionErr := strconv.ParseInt(versionText, 10, 64)
	part, partErr := strconv.Atoi(partText)
	if versionErr != nil || partErr != nil || version <= 0 || at == 0 {
		return entryMark{}, errBadBookmark
	}
	return entryMark{Place: persist.Place{At: at, Version: version}, part: part}, nil
}
