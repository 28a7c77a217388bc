package recipes

import "testing"

func TestPaymentsPage(t *testing.T) { playGuide(t, "docs/payments.md") }
