package faults

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// A safeguard is a piece of the source that a promise rests on.
type safeguard struct {
	name, file, with, without string
	// story is a test of the built binary that must fail without it, if there is one.
	story string
}

var safeguards = []safeguard{
	{
		"EvictionWatermark",
		"lua/head.lua",
		"as_of < head.evicted",
		"false",
		"TestLateScriptCannotApplyAKeyThatRedisHasDropped",
	},
	{
		"Confirm",
		"internal/engine/apply.go",
		"r.unconfirmed = fate != syncer.Committed",
		"r.unconfirmed = false",
		"TestDebitLostBeforeItsCommitIsNotAcknowledged",
	},
	{
		"Fence",
		"internal/syncer/recover.go",
		"s.fence(ctx, cursor, s.incidentFor(&cursor, head), false)",
		"s.reset(ctx, cursor, true)",
		"TestLateCommitCannotLandOnARebuiltRedis",
	},
	{
		"UnusedTimes",
		"lua/decide.lua",
		"if is_unproven then",
		"if false then",
		"TestWithNoDatabaseOnlyAKeyThatIsProvedNewApplies",
	},
	{"RepeatedKeys", "internal/journal/digest.go", "k.mentions[k.own[place].start()] > 1", "k.refs != nil", ""},
	{"Doubt", "cache/script.go", "database.written.Load() && !refusedWhole(err)", "false", ""},
	{"KeySizes", "lua/head.lua", `if not is_whole() then return "damaged" end`, "", ""},
	{"SharedBuckets", "persist/search.go", "usual = append(usual, buckets.Shared)", "", ""},
	{"Lapse", "lua/scheduled.lua", "grants.expire(account, time)", "{}", ""},
}

// TestSafeguards builds the service without each safeguard in turn, and wants the seeded
// runs to fail. Unless it is asked for, it only checks that each is still where it is looked for.
func TestSafeguards(t *testing.T) {
	for _, s := range safeguards {
		t.Run(s.name, func(t *testing.T) {
			overlay := s.takeOut(t)
			if os.Getenv("HOTLEDGER_TEST_SAFEGUARDS") != "1" {
				return
			}
			failsWith(t, overlay, "TestChaos/runs/Seeded")
			if s.story != "" {
				failsWith(t, overlay, s.story)
			}
		})
	}
}

// takeOut returns a file for Go's -overlay, which leaves the tree as it is.
func (s safeguard) takeOut(t *testing.T) string {
	path, err := filepath.Abs(filepath.Join("../..", s.file))
	testbed.Must(t, err)
	source, err := os.ReadFile(path)
	testbed.Must(t, err)
	equal(t, "places in "+s.file+" with "+s.with, strings.Count(string(source), s.with), 1)
	changed, overlay := filepath.Join(t.TempDir(), "changed"), filepath.Join(t.TempDir(), "overlay.json")
	testbed.Must(t, os.WriteFile(changed, []byte(strings.Replace(string(source), s.with, s.without, 1)), 0o600))
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	testbed.Must(t, err)
	testbed.Must(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}

// complaint finds the first line of the first test that failed.
var complaint = regexp.MustCompile(`--- FAIL: (\S+) .*\n\s+(\w+\.go:\d+: .{0,200})`)

func failsWith(t *testing.T, overlay, tests string) {
	run := exec.CommandContext(
		t.Context(),
		"go",
		"test",
		"-vet=off",
		"-count=1",
		"-failfast",
		"-timeout=30m",
		"-run",
		tests,
		".",
	)
	run.Env = append(os.Environ(), "GOFLAGS=-overlay="+overlay, "HOTLEDGER_TEST_CHAOS=1", "HOTLEDGER_TEST_BINARY=")
	output, _ := run.CombinedOutput()
	found := complaint.FindSubmatch(output)
	if found == nil {
		t.Errorf("no test of %s failed:\n%.2000s", tests, output)
		return
	}
	t.Logf("%s: %s", found[1], found[2])
}
