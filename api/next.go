package api

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"net/url"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// A page's "next" is the list's order and filters, a dot, and the ledger's own cursor. So it can be
// sent alone, and cannot go on with a list other than the one that it came from.

// filterDefaults has every parameter that chooses or orders the rows of a list, with the value
// that leaving it out stands for.
var filterDefaults = map[string]string{
	"account":   "",
	"amount":    "",
	"attention": "false",
	"budgets":   "false",
	"charged":   "false",
	"contains":  "",
	"from":      "",
	"group_by":  "",
	"id":        "",
	"key":       "",
	"order":     "asc",
	"parent":    "",
	"period":    string(ledger.Day),
	"prefix":    "",
	"receiver":  "",
	"ref":       "",
	"shard":     "",
	"state":     "",
	"timezone":  "",
	"to":        "",
	"type":      "",
}

// feedRoute is the one whose cursors callers keep for good. Those that earlier releases gave out
// have no filters, and are still taken.
const feedRoute = "feed"

func (c *call) badNext() *ledger.Problem {
	if c.route.ID == feedRoute {
		return ledger.Invalid(`after must be "now", or the "next" of an earlier page of the feed`)
	}
	return ledger.Invalid(`after must be the "next" of an earlier page of this list`)
}

// nextOf returns the "next" of a page that ends at a cursor, or nil if there is none.
func (c *call) nextOf(cursor *string) *string {
	if cursor == nil {
		return nil
	}
	filters := url.Values{}
	for name := range filterDefaults {
		if value := c.query.Get(name); value != "" {
			filters.Set(name, value)
		}
	}
	return new(c.sealFilters(filters.Encode()) + "." + *cursor)
}

// sealFilters writes filters after a checksum of them and of the list that they are for.
func (c *call) sealFilters(filters string) string {
	checksum := crc32.ChecksumIEEE([]byte(c.route.ID + "\n" + c.account + "\n" + filters))
	sealed := append(binary.BigEndian.AppendUint32(nil, checksum), filters...)
	return base64.RawURLEncoding.EncodeToString(sealed)
}

// openFilters undoes sealFilters.
func (c *call) openFilters(sealed string) (url.Values, *ledger.Problem) {
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil || len(data) < crc32.Size {
		return nil, c.badNext()
	}
	text := string(data[crc32.Size:])
	filters, err := url.ParseQuery(text)
	if err != nil || c.sealFilters(text) != sealed {
		return nil, c.badNext()
	}
	return filters, nil
}

// unpackAfter leaves the ledger's cursor in the parameter after, and puts the filters that came
// with it into the query. It refuses a query that has other ones.
func (c *call) unpackAfter() *ledger.Problem {
	sealed, cursor, hasFilters := strings.Cut(c.query.Get("after"), ".")
	if !hasFilters && (sealed == "" || c.route.ID == feedRoute) {
		return nil
	}
	if cursor == "" {
		return c.badNext()
	}
	carried, problem := c.openFilters(sealed)
	if problem != nil {
		return problem
	}

	for name, byDefault := range filterDefaults {
		given, before := c.query.Get(name), carried.Get(name)
		if given != "" && !sameFilter(name, given, cmp.Or(before, byDefault)) {
			return ledger.Invalid("%[1]s is %.60[2]q, but after comes from a list whose %[1]s was %.60[3]q; "+
				"send after alone, or start again without it", name, given, cmp.Or(before, byDefault))
		}
		if before != "" {
			c.query.Set(name, before)
		}
	}
	c.query.Set("after", cursor)
	return nil
}

// sameFilter reports whether two values of a filter mean the same. A time can be written in many ways.
func sameFilter(name, a, b string) bool {
	if name != "from" && name != "to" {
		return a == b
	}
	timeA, errA := parseTime(a)
	timeB, errB := parseTime(b)
	return errA == nil && errB == nil && timeA.Equal(timeB)
}

// replyPage sends a page of a list.
func replyPage[T any](c *call, page ledger.Page[T], err error) error {
	page.Next = c.nextOf(page.Next)
	return c.found(page, err)
}
