package access

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAScopeIsExactlyWhatItsPatternsSay(t *testing.T) {
	id := rapid.StringMatching(`[ab][ab~-]{0,3}`)
	patterns := rapid.SliceOfN(rapid.StringMatching(`[ab][ab~-]{0,2}\*?|\*`), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		given, account := patterns.Draw(t, "patterns"), id.Draw(t, "account")
		scope, err := ParseScope(given)
		if err != nil {
			t.Fatal(err)
		}
		want := slices.ContainsFunc(given, func(pattern string) bool {
			prefix, starts := strings.CutSuffix(pattern, "*")
			return account == pattern ||
				strings.HasPrefix(account, pattern+"~") ||
				starts && strings.HasPrefix(account, prefix)
		})
		if scope.Has(account) != want {
			t.Fatalf("%v has it: %t", scope, !want)
		}
		holders := slices.DeleteFunc(slices.Clone(scope), func(s Span) bool { return !s.has(account) })
		if len(holders) > 1 {
			t.Errorf("%v overlap", holders)
		}
		prefix := id.Draw(t, "prefix")
		if scope.Under(prefix).Has(account) != (want && strings.HasPrefix(account, prefix)) {
			t.Errorf("under the prefix: %v", scope.Under(prefix))
		}
		inner, _ := ParseScope(patterns.Draw(t, "inner"))
		if !scope.Covers(scope) || scope.Covers(inner) && inner.Has(account) && !want {
			t.Errorf("%v covers %v", scope, inner)
		}
	})
}
