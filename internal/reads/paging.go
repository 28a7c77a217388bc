package reads

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// bookmark is a page's "next": the time and the name of its last row.
func bookmark(at int64, name string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(at, 10) + " " + name))
}

var badBookmark = ledger.Invalid(`after must be the "next" of an earlier page of this list`)

// parseBookmark undoes bookmark. No text gives zeros, which are before every row.
func parseBookmark(text string) (at int64, name string, err error) {
	if text == "" {
		return 0, "", nil
	}
	decoded, undecodable := base64.RawURLEncoding.DecodeString(text)
	number, name, whole := strings.Cut(string(decoded), " ")
	at, err = strconv.ParseInt(number, 10, 64)
	if undecodable != nil || !whole || err != nil || at < 0 || at > persist.End.At || !ledger.Storable(name) {
		return 0, "", badBookmark
	}
	return at, name, nil
}

// pageOf makes a page from up to one row more than was asked for, which shows
// that there is a next page. show gives a row's item and bookmark.
func pageOf[Row, Item any](rows []Row, paging ledger.Paging, show func(*Row) (Item, string)) ledger.Page[Item] {
	page := ledger.Page[Item]{Data: make([]Item, min(len(rows), paging.Limit))}
	var last string
	for i := range page.Data {
		page.Data[i], last = show(&rows[i])
	}
	if len(rows) > paging.Limit {
		page.Next = &last
	}
	return page
}
