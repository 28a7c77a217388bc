// Package files tests imports, exports, statements and the commands of operators through the built binary.
package files

import (
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// service is a fresh server, with the ways in which a test calls it.
type service struct {
	*testing.T
	url    string
	client *client.Client
}

func start(t *testing.T, flags ...string) service {
	t.Helper()
	t.Parallel()
	url := testbed.Serve(t, flags...).URL
	c := inprocess.Client(t, url, client.Config{})
	return service{t, url, c}
}

func (s service) file(text string) string {
	s.Helper()
	return testbed.TempFile(s, "a file.csv", text)
}

// run requires an exit code, and that the output has each of the texts.
func (s service) run(args []string, code int, texts ...string) string {
	s.Helper()
	result := testbed.Run(s, append(args, "--url", s.url)...)
	output := result.Stdout + result.Stderr
	if result.Code != code {
		s.Fatalf("%v: exit code %d, want %d\n%s", args, result.Code, code, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.Fatalf("%v: want %q in\n%s", args, text, output)
		}
	}
	return result.Stdout
}

func (s service) accounts(text string, flags ...string) []string {
	return append([]string{"import", "accounts", s.file(text)}, flags...)
}

func (s service) operations(text string, flags ...string) []string {
	return append([]string{"import", "operations", s.file(text)}, flags...)
}

func (s service) match(text string, flags ...string) []string {
	return append([]string{"match", s.file(text), "--account", "acme"}, flags...)
}

func (s service) account(id string) *ledger.Account {
	s.Helper()
	account, err := s.client.Account(s.Context(), id)
	if err != nil {
		s.Fatal(err)
	}
	return account
}

func (s service) has(id string, balance int64) {
	s.Helper()
	if got := s.account(id).Balance; got != balance {
		s.Fatalf("%s has %d, want %d", id, got, balance)
	}
}
