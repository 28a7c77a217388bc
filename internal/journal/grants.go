package journal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// GrantsEvery is as in lua/parts.lua: an entry whose version is a multiple of it
// has GrantsAfter, if its account has grants.
const GrantsEvery = 1000

// Grant is an item of an account's list of grants; see lua/grants.lua.
type Grant struct {
	Grant     string `json:"grant"`
	Amount    int64  `json:"amount"`
	Remaining int64  `json:"remaining"`
	Held      int64  `json:"held"`
	Priority  int    `json:"priority"`
	// ExpiresAt is 0 for never.
	ExpiresAt int64 `json:"expires_at"`
	// Version is that of the entry that gave it.
	Version int64 `json:"version"`
}

// OfAllowance reports whether an allowance or its rollover gave the grant.
func (g *Grant) OfAllowance() bool { return strings.HasPrefix(g.Grant, "§") }

// LiveAt reports whether the grant has money, and has not expired.
func (g *Grant) LiveAt(at int64) bool {
	return g.Remaining > 0 && (g.ExpiresAt == 0 || at < g.ExpiresAt)
}

// More is what Go reads of Counters.More.
type More struct {
	// Grants are those that had not expired at the last entry, in spending order.
	Grants []Grant `json:"grants"`
	// Pinned is the money of expired grants that holds still reserve.
	Pinned int64 `json:"pinned"`
	// Allowance has the period that was last granted.
	Allowance struct {
		Anchor int64 `json:"anchor"`
		Ends   int64 `json:"ends"`
	} `json:"allowance"`
}

// ParseMore reads Counters.More, which may be empty.
func ParseMore(text string) (more More, err error) {
	if text != "" {
		if err = json.Unmarshal([]byte(text), &more); err != nil {
			err = fmt.Errorf("the stored grants of an account are unreadable: %w", err)
		}
	}
	return more, err
}

// Parts returns what the entry did to grants, its account's and its ancestors'.
func (e *Entry) Parts() []ledger.GrantPart {
	if e.Grants == "" {
		return nil
	}
	// Most debits draw on one grant of their own account, and decoding would cost more than all else that they need.
	if rest, is := strings.CutPrefix(e.Grants, `[{"amount":`); is {
		number, rest, _ := strings.Cut(rest, `,"grant":"`)
		name, is := strings.CutSuffix(rest, `"}]`)
		if amount, err := strconv.ParseInt(number, 10, 64); err == nil && is && !strings.ContainsAny(name, `"\`) {
			return []ledger.GrantPart{{Grant: name, Amount: amount}}
		}
	}
	// The service wrote the text from such values, so it decodes.
	var parts []ledger.GrantPart
	_ = json.Unmarshal([]byte(e.Grants), &parts)
	return parts
}

// GrantsThrough returns an account's grants after the last of some consecutive entries.
// Those must reach back to a version that is a multiple of GrantsEvery, or to the first.
func GrantsThrough(entries []Entry) (grants []Grant, err error) {
	first := len(entries) - 1
	for first >= 0 && entries[first].GrantsAfter == "" {
		first--
	}
	if first < 0 {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(entries[first].GrantsAfter), &grants); err != nil {
		return nil, fmt.Errorf("the grants of entry %d are unreadable: %w", entries[first].Version, err)
	}
	for i := first + 1; i < len(entries); i++ {
		for _, part := range entries[i].Parts() {
			if at := slices.IndexFunc(grants, func(g Grant) bool { return g.Grant == part.Grant }); at >= 0 && part.Account == "" {
				grants[at].Remaining += part.Change(entries[i].Delta)
				grants[at].Held += part.Held
			}
		}
	}
	return grants, nil
}

// appendName writes an id or a key as lua/rows.lua does.
func appendName(b []byte, name string) []byte {
	b = append(b, '"')
	for i := range len(name) {
		if name[i] == '"' || name[i] == '\\' {
			b = append(b, '\\')
		}
		b = append(b, name[i])
	}
	return append(b, '"')
}

// purse is an account's grants while merged debits draw on them. It writes the
// same columns as lua/parts.lua would for each debit alone.
type purse struct {
	grants []Grant
	// next is the first grant that may have free money.
	next int
	// drawn is what the last debit took.
	drawn []ledger.GrantPart
}

func (p *purse) draw(amount int64) {
	for p.drawn = p.drawn[:0]; amount > 0 && p.next < len(p.grants); {
		g := &p.grants[p.next]
		if taken := min(amount, g.Remaining-g.Held); taken > 0 {
			g.Remaining, amount = g.Remaining-taken, amount-taken
			p.drawn = append(p.drawn, ledger.GrantPart{Grant: g.Grant, Amount: taken})
		} else {
			p.next++
		}
	}
}

// appendDrawn adds a comma and each part of the last debit. owner is empty on the account's own entry.
func (p *purse) appendDrawn(b []byte, owner string) []byte {
	for _, part := range p.drawn {
		if b = append(b, ",{"...); owner != "" {
			b = append(appendName(append(b, `"account":`...), owner), ',')
		}
		b = appendNumber(append(b, `"amount":`...), part.Amount)
		b = append(appendName(append(b, `,"grant":`...), part.Grant), '}')
	}
	return b
}

// list writes the grants that are not used up, or nothing if there are none.
func (p *purse) list() string {
	var b []byte
	for _, g := range p.grants {
		if g.Remaining > 0 || g.OfAllowance() {
			b = fmt.Appendf(appendName(append(b, `,{"grant":`...), g.Grant),
				`,"amount":%d,"remaining":%d,"held":%d,"priority":%d,"expires_at":%d,"version":%d}`,
				g.Amount, g.Remaining, g.Held, g.Priority, g.ExpiresAt, g.Version)
		}
	}
	if b == nil {
		return ""
	}
	return "[" + string(b[1:]) + "]"
}
