package recipes

import "testing"

func TestGuideToFinance(t *testing.T) {
	t.Parallel()
	play(t, "", page(t, "docs/guide-finance.md"))
}
