package measure

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

const crowdAccount = "crowded"

// crowd sends a load by running the program in ./crowd.
type crowd struct {
	program, url string
	balance      func() int64
	acknowledged int64
	// cpu is what the last run used.
	cpu time.Duration
}

// buildCrowd builds the program against a commit's client, or against this tree's if commit is empty.
func buildCrowd(tb testing.TB, commit string) string {
	run := func(dir string, words ...string) {
		cmd := exec.CommandContext(tb.Context(), words[0], words[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	}
	source, program := ".", filepath.Join(tb.TempDir(), "crowd")
	if commit != "" {
		source = tb.TempDir()
		run("../..", "git", "archive", "--output", filepath.Join(source, "source.tar"), commit)
		run(source, "tar", "-xf", "source.tar")
		testbed.Must(tb, os.CopyFS(filepath.Join(source, "crowd"), os.DirFS("crowd")))
	}
	run(source, "go", "build", "-buildvcs=false", "-o", program, "./crowd")
	return program
}

func (s *stack) crowdLoad(tb testing.TB, name, program string) *load {
	s.create(tb, ledger.NewAccount{ID: crowdAccount})
	balance := func() int64 { return s.account(tb, crowdAccount).Balance }
	return &load{name: name, stack: s, generator: &crowd{program: program, url: s.service.URL, balance: balance}}
}

func (c *crowd) Run(ctx context.Context, length time.Duration, _ func(bench.Progress)) (report bench.Report, err error) {
	cmd := exec.CommandContext(ctx, c.program,
		"-url", c.url, "-account", crowdAccount, "-callers", fmt.Sprint(singleConnections), "-duration", length.String())
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0))), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return report, err
	}
	err = json.Unmarshal(output, &report)
	c.acknowledged += report.Acknowledged
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return report, err
}

func (c *crowd) Check(context.Context) (bench.Check, error) {
	check := bench.Check{Accounts: 1, Acknowledged: c.acknowledged, Moved: plenty - c.balance()}
	if check.Moved != check.Acknowledged {
		check.Differing, check.Example = 1, crowdAccount
	}
	return check, nil
}

// merge gives each side its own client, because the client's work is part of what is compared.
func (m match) merge(b *testing.B) []score {
	var starts []func() *load
	for i, commit := range []string{against, ""} {
		of, program := m.sides[i], buildCrowd(b, commit)
		starts = append(starts, func() *load { return startBinary(b, of.binary, m.postgres).crowdLoad(b, of.name, program) })
	}
	return speedScore(afresh(b, starts...), 1.5, 3)
}

func TestACrowdMovesWhatItSays(t *testing.T) {
	l := startEmbedded(t).crowdLoad(t, "crowd", buildCrowd(t, ""))
	l.run(t, shortestRound)
	l.check(t)
}
