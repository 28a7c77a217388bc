package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// printed gives the first block of code under a heading of the manual. Each pair
// is an example that must be in the block, and what replaces it.
func printed(t *testing.T, page, heading string, pairs ...string) string {
	t.Helper()
	block := find(t, "(?s)# "+heading+"\n.*?```[a-z]+\n(.*?)```", read(t, "../docs/"+page))[0]
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(block, pairs[i]) {
			t.Fatalf("there is no %s in:\n%s", pairs[i], block)
		}
	}
	return strings.NewReplacer(pairs...).Replace(block)
}

// terminal is an operator's shell, with a folder and variables that last from one script to the next.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T, variables ...string) *terminal {
	t.Helper()
	programs := t.TempDir()
	testbed.Must(t, os.Symlink(testbed.Binary(t), filepath.Join(programs, "hotledger")))
	return &terminal{t, t.TempDir(), append(variables, "PATH="+programs+":"+os.Getenv("PATH"))}
}

func (term *terminal) try(script string) (string, error) {
	command := exec.CommandContext(term.t.Context(), "sh", "-ec", script)
	command.Dir = term.dir
	command.Env = append(os.Environ(), term.env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (term *terminal) run(script string) string {
	term.t.Helper()
	output, err := term.try(script)
	if err != nil {
		term.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

func clientOf(t *testing.T, url string, config client.Config) *client.Client {
	t.Helper()
	c, err := client.New(url, config)
	testbed.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// opens creates the account acme, with a balance of 100.
func opens(t *testing.T, c *client.Client) {
	t.Helper()
	_, err := c.CreateAccount(t.Context(), ledger.NewAccount{ID: "acme", OpeningBalance: 100})
	testbed.Must(t, err)
}

// spends debits 10 from acme under the key, and checks the reply.
func spends(t *testing.T, c *client.Client, key string, balance int64, replayed bool) {
	t.Helper()
	result, err := c.Debit(t.Context(), "acme", 10, client.Key(key))
	if err != nil || result.Balance != balance || result.Replayed != replayed {
		t.Fatalf("debit %s: got %+v, %v; want a balance of %d, and replayed %v", key, result, err, balance, replayed)
	}
}
