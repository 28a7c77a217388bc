package faults

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// postingOnBudgets is the refusal without which a budget's limit is posted as if it were money.
var postingOnBudgets = safeguard{
	file:    "ledger/account_check.go",
	with:    "case t.Parent != \"\":\n\t\treturn Invalid(\"a budget takes no posting",
	without: "case false:\n\t\treturn Invalid(\"a budget takes no posting",
}

// postingComplaint finds what a game says of a posting that makes money, or that can never run.
var postingComplaint = regexp.MustCompile(`the ledger's total is .*|the jobs have yet to post .*`)

// TestSafeguardsOfTheGames is TestSafeguards for a rule that the games of e2e/games watch, and not the chaos run.
func TestSafeguardsOfTheGames(t *testing.T) {
	overlay := postingOnBudgets.takeOut(t)
	if os.Getenv("HOTLEDGER_TEST_SAFEGUARDS") != "1" {
		return
	}
	run := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-failfast",
		"../games", "-run", "TestGamesKeepTheBooks", "-games", "2")
	output, err := run.CombinedOutput()
	found := postingComplaint.Find(output)
	if err == nil || found == nil {
		t.Fatalf("no game failed over a posting:\n%.2000s", output)
	}
	t.Logf("%s", found)
}
