package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// GrantsEvery says which entries have GrantsAfter: those whose version is a multiple of it, if
// their account has grants.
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
	// StartsAt is 0 once the grant has started. Until then nothing remains of it, and Amount is what it will have.
	StartsAt int64 `json:"starts_at,omitzero"`
	// AppliesTo is the JSON text of a ledger.AppliesTo, or empty.
	AppliesTo string `json:"applies_to,omitzero"`
}

// grantFieldNames has the name by which the scripts know each field of a grant in an account's row.
// The last two are left out unless a grant has either, and the other is then false.
var grantFieldNames = [...]string{
	"REMAINING", "RESERVED", "GIVEN", "PRIORITY", "EXPIRES_AT", "GIVEN_IN", "NAME", "STARTS_AT", "APPLIES_TO",
}

// fields lists the grant in the order of grantFieldNames.
func (g *Grant) fields() []any {
	fields := []any{g.Remaining, g.Held, g.Amount, g.Priority, g.ExpiresAt, g.Version, g.Grant}
	if g.StartsAt == 0 && g.AppliesTo == "" {
		return fields
	}
	var startsAt, appliesTo any = false, false
	if g.StartsAt != 0 {
		startsAt = g.StartsAt
	}
	if g.AppliesTo != "" {
		appliesTo = g.AppliesTo
	}
	return append(fields, startsAt, appliesTo)
}

// parseGrantRows reads the grants of an account's row, which are a JSON list of lists.
func parseGrantRows(text string) ([]Grant, error) {
	var grants []Grant
	list := cells{rest: strings.TrimPrefix(text, "[")}
	for strings.HasPrefix(list.rest, "[") && !list.bad {
		list.rest = list.rest[1:]
		number := func() int64 { return list.parse(list.until(',')) }
		grant := Grant{Remaining: number(), Held: number(), Amount: number()}
		grant.Priority = int(number())
		grant.ExpiresAt = number()
		grant.Version = number()
		grant.Grant = cutText(&list)
		list.bad = list.bad || grant.Grant == ""
		if strings.HasPrefix(list.rest, ",") {
			list.rest = list.rest[1:]
			parseRareTerms(&list, &grant)
		}
		list.rest = strings.TrimLeft(list.rest, "],")
		grants = append(grants, grant)
	}
	if list.bad || list.rest != "" || len(grants) == 0 {
		return nil, fmt.Errorf("%.40q is not a list of grants", text)
	}
	return grants, nil
}

// cutText takes a JSON string off the start of a list.
func cutText(list *cells) string {
	size := min(valueSize(list.rest), len(list.rest))
	text := unquote(list.rest[:size])
	list.rest = list.rest[size:]
	return text
}

// parseRareTerms reads the two fields that may follow a grant's name.
func parseRareTerms(list *cells, grant *Grant) {
	if startsAt := list.until(','); startsAt != "false" {
		grant.StartsAt = list.parse(startsAt)
	}
	var isUnrestricted bool
	list.rest, isUnrestricted = strings.CutPrefix(list.rest, "false")
	if !isUnrestricted {
		grant.AppliesTo = cutText(list)
		list.bad = list.bad || grant.AppliesTo == ""
	}
}

// OfAllowance reports whether an allowance or its rollover gave the grant.
func (g *Grant) OfAllowance() bool { return strings.HasPrefix(g.Grant, "§") }

// Restriction decodes AppliesTo. It is nil for a grant that pays for anything.
func (g *Grant) Restriction() (restriction ledger.AppliesTo, err error) {
	if g.AppliesTo == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(g.AppliesTo), &restriction); err != nil {
		return nil, fmt.Errorf("the applies_to of grant %q is unreadable: %w", g.Grant, err)
	}
	return restriction, nil
}

// LiveAt reports whether the grant has money or is yet to start, and has not expired.
func (g *Grant) LiveAt(at int64) bool {
	return (g.Remaining > 0 || g.StartsAt != 0) && (g.ExpiresAt == 0 || at < g.ExpiresAt)
}

// AppendPart adds a part to the JSON list of an entry's column Grants. The list may be empty, and its end is left open.
func AppendPart(list []byte, part *ledger.GrantPart) []byte {
	if len(list) == 0 {
		list = append(list, "[{"...)
	} else {
		list = append(list, ",{"...)
	}
	if part.Account != "" {
		list = append(list, `"account":`...)
		list = append(appendText(list, part.Account), ',')
	}
	list = appendNumber(append(list, `"amount":`...), part.Amount)
	if part.Carried != 0 {
		list = appendNumber(append(list, `,"carried":`...), part.Carried)
	}
	list = appendText(append(list, `,"grant":`...), part.Grant)
	if part.Held != 0 {
		list = appendNumber(append(list, `,"held":`...), part.Held)
	}
	if part.Repaid != 0 {
		list = appendNumber(append(list, `,"repaid":`...), part.Repaid)
	}
	return append(list, '}')
}

// Parts returns what the entry did to grants, its account's and its ancestors'. Each reply and each line of a
// report needs them, so they are read without a decoder, which would cost more than all else that those need.
func (e *Entry) Parts() []ledger.GrantPart {
	var parts []ledger.GrantPart
	for list := e.Grants; len(list) > len("[]"); {
		size := valueSize(list[1:])
		parts = append(parts, parsePart(list[1:min(1+size, len(list))]))
		list = list[min(1+size, len(list)):]
	}
	return parts
}

func parsePart(object string) (part ledger.GrantPart) {
	for name, value := range rawMembers(object) {
		switch name {
		case `"grant"`:
			part.Grant = unquote(value)
		case `"account"`:
			part.Account = unquote(value)
		case `"amount"`:
			part.Amount, _ = strconv.ParseInt(value, 10, 64)
		case `"held"`:
			part.Held, _ = strconv.ParseInt(value, 10, 64)
		case `"carried"`:
			part.Carried, _ = strconv.ParseInt(value, 10, 64)
		case `"repaid"`:
			part.Repaid, _ = strconv.ParseInt(value, 10, 64)
		}
	}
	return part
}

// StatedGrants returns the grants whose terms an entry gives, as it leaves them. With all, these are
// all that its account has.
func (e *Entry) StatedGrants() (grants []Grant, all bool, err error) {
	for _, list := range []string{e.GrantsAfter, e.GrantTerms} {
		if list == "" {
			continue
		}
		var stated []Grant
		if err := json.Unmarshal([]byte(list), &stated); err != nil {
			return nil, false, fmt.Errorf("the grants of entry %d are unreadable: %w", e.Version, err)
		}
		grants = replaceGrants(grants, stated)
	}
	return grants, e.GrantsAfter != "", nil
}

// replaceGrants adds grants to a list, in place of any that have their names.
func replaceGrants(list, grants []Grant) []Grant {
	for _, grant := range grants {
		if place := placeOfGrant(list, grant.Grant); place >= 0 {
			list[place] = grant
		} else {
			list = append(list, grant)
		}
	}
	return list
}

func placeOfGrant(list []Grant, name string) int {
	return slices.IndexFunc(list, func(g Grant) bool { return g.Grant == name })
}

// GrantsThrough returns an account's grants after some consecutive entries, given those that it had before
// them. Those do not matter if the entries reach back to a version that is a multiple of GrantsEvery.
// The list may still have grants that are used up or have expired.
func GrantsThrough(before []Grant, entries []Entry) ([]Grant, error) {
	grants := slices.Clone(before)
	for i := range entries {
		entry := &entries[i]
		for _, part := range entry.Parts() {
			if place := placeOfGrant(grants, part.Grant); place >= 0 && part.Account == "" {
				grants[place].Remaining += part.Change(entry.Delta)
				grants[place].Held += part.Held
			}
		}
		stated, all, err := entry.StatedGrants()
		if err != nil {
			return nil, err
		}
		if all {
			grants = nil
		}
		grants = replaceGrants(grants, stated)
	}
	slices.SortFunc(grants, InListedOrder)
	return grants, nil
}

// InListedOrder shows grants of the past as the live ones are shown: by priority, then expiry, then age.
func InListedOrder(a, b Grant) int {
	return cmp.Or(
		cmp.Compare(a.Priority, b.Priority),
		cmp.Compare(cmp.Or(a.ExpiresAt, ledger.MaxAmount), cmp.Or(b.ExpiresAt, ledger.MaxAmount)),
		cmp.Compare(a.Version, b.Version),
	)
}
