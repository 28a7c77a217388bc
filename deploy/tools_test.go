package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// firstWorking picks one of the ways to call a tool that Debian 12 does not package,
// and which may therefore be missing even where HOTLEDGER_TEST_REQUIRE=1.
func (term *terminal) firstWorking(probe string, commands ...string) string {
	for _, command := range commands {
		if _, err := term.try(command + " " + probe); err == nil {
			return command
		}
	}
	term.t.Skipf("skipped: %s is not installed", commands[0])
	return ""
}

func TestComposeTakesTheManualsSecrets(t *testing.T) {
	testbed.Need(t, "openssl")
	term := newTerminal(t)
	compose := term.firstWorking("config --help | grep -q -e --format", "docker compose", "docker-compose")
	dir := filepath.Join(term.dir, "deploy")
	testbed.Must(t, os.Mkdir(dir, 0o700))
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "compose.yaml"), []byte(read(t, "compose.yaml")), 0o600))
	output, err := term.try("cd deploy; " + compose + " config")
	if err == nil || !strings.Contains(output, "set it in deploy/.env") {
		t.Errorf("without the secrets: %v\n%s", err, output)
	}

	var config any
	script := printed(t, "operations.md", "Deploying", "docker compose up --build", compose+" config --format json")
	output = term.run(script)
	if err := json.Unmarshal([]byte(output), &config); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for store, path := range map[string]string{
		"REDIS":    "redis.environment.REDISCLI_AUTH",
		"POSTGRES": "postgres.environment.POSTGRES_PASSWORD",
	} {
		password := at(t, config, "services."+path).(string)
		url := at(t, config, "services.hotledger.environment.HOTLEDGER_"+store).(string)
		if password == "" || !strings.Contains(url, ":"+password+"@") {
			t.Errorf("%s lacks the password %q", url, password)
		}
	}
	// Serve fails the test unless the service accepts the file.
	testbed.Serve(t, "--api-keys", at(t, config, "secrets.api-keys.file").(string))
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	term, analyze := newTerminal(t), testbed.Need(t, "systemd-analyze")
	unit := strings.ReplaceAll(read(t, "hotledger.service"), "/usr/local/bin/hotledger", testbed.Binary(t))
	// A setting that systemd does not know is only a warning, which names the unit.
	misspelt := strings.Replace(unit, "RestartSec", "RestartSeconds", 1)
	for text, sound := range map[string]bool{unit: true, misspelt: false} {
		testbed.Must(t, os.WriteFile(filepath.Join(term.dir, "hotledger.service"), []byte(text), 0o644))
		output, err := term.try(analyze + " verify ./hotledger.service")
		accepted := err == nil && !strings.Contains(output, "hotledger.service")
		if accepted != sound {
			t.Errorf("for a unit that is sound=%v: %v\n%s", sound, err, output)
		}
	}
}

func TestGoReleaserAcceptsItsConfiguration(t *testing.T) {
	term := newTerminal(t)
	goreleaser := term.firstWorking("--version", "goreleaser")
	config := read(t, "../.goreleaser.yaml")
	testbed.Must(t, os.WriteFile(filepath.Join(term.dir, ".goreleaser.yaml"), []byte(config), 0o600))
	// It wants a repository to publish to, and does not contact it.
	term.run("git init -q; git remote add origin https://github.com/hotledger/hotledger; " + goreleaser + " check")
}
