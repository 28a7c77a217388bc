package access

import (
	"errors"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// Span is one id, or all the ids that start with Prefix.
type Span struct {
	Prefix string
	// Exact makes it the one id that equals Prefix.
	Exact bool
}

func (s Span) has(id string) bool {
	return id == s.Prefix || !s.Exact && strings.HasPrefix(id, s.Prefix)
}

func (s Span) covers(other Span) bool { return s.has(other.Prefix) && (other.Exact || !s.Exact) }

// Scope is a set of accounts, as spans that do not overlap, in the order of their ids.
type Scope []Span

// Everything is the scope of a key with no accounts=.
var Everything = Scope{{}}

// ErrPattern says what ParseScope takes. It quotes nothing, as a keys file holds secrets.
var ErrPattern = errors.New("each must be an account id, or the start of one and then *")

// ParseScope reads patterns such as acme, which is that id and all under acme~,
// and team-*, which is every id that starts so.
func ParseScope(patterns []string) (Scope, error) {
	var all Scope
	for _, pattern := range patterns {
		prefix, hasStar := strings.CutSuffix(pattern, "*")
		switch {
		case pattern != "*" && ledger.CheckID("account", prefix) != nil:
			return nil, ErrPattern
		case hasStar:
			all = append(all, Span{Prefix: prefix})
		default:
			all = append(all, Span{Prefix: prefix, Exact: true}, Span{Prefix: prefix + "~"})
		}
	}
	var scope Scope
	for _, span := range all {
		isWider := func(other Span) bool { return other != span && other.covers(span) }
		if !slices.Contains(scope, span) && !slices.ContainsFunc(all, isWider) {
			scope = append(scope, span)
		}
	}
	slices.SortFunc(scope, func(a, b Span) int { return strings.Compare(a.Prefix, b.Prefix) })
	return scope, nil
}

// Whole reports whether the scope is every account.
func (s Scope) Whole() bool { return len(s) == 1 && s[0].Prefix == "" }

// Has reports whether an account, or the split account of a shard, is in scope.
func (s Scope) Has(id string) bool {
	id, _, _ = ledger.SplitShardID(id)
	return slices.ContainsFunc(s, func(span Span) bool { return span.has(id) })
}

// Covers reports whether all of other is in scope.
func (s Scope) Covers(other Scope) bool {
	for _, inner := range other {
		if !slices.ContainsFunc(s, func(outer Span) bool { return outer.covers(inner) }) {
			return false
		}
	}
	return true
}

// Under returns the part of the scope whose ids start with prefix. A list reads
// these spans in turn, and so never meets an account that it may not show.
func (s Scope) Under(prefix string) (part Scope) {
	asked := Span{Prefix: prefix}
	for _, span := range s {
		if span.covers(asked) {
			return Scope{asked}
		}
		if asked.covers(span) {
			part = append(part, span)
		}
	}
	return part
}
