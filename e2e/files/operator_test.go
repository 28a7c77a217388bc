package files

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// say runs a command line, and looks for the texts with each run of blanks as one space.
func (s service) say(line string, code int, texts ...string) string {
	s.Helper()
	result := testbed.Run(s, append(strings.Fields(line), "--url", s.url)...)
	output := strings.Join(strings.Fields(result.Stdout+result.Stderr), " ") + " "
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.Fatalf("%s: want %q in\n%s", line, text, output)
		}
	}
	if result.Code != code {
		s.Fatalf("%s: exit code %d, want %d\n%s", line, result.Code, code, output)
	}
	return output
}

func TestAccountCommands(t *testing.T) {
	s := start(t)
	s.say("status", 0, "writable true", "database sqlite, ok")
	s.say("account list --json", 0, "[]")
	const create = "account create acme --currency kwd --scale 3 --opening-balance 1.5 --low-available amount=0 --metadata team=a,b --metadata note=\x1b[2J"
	s.say(create, 0, "balance 1.500", "low_available amount=0.000", `"team":"a,b"`, `\u001b[2J`)
	s.say(create, 0)
	s.say("account create acme", 1, "account_exists")
	s.say("account create yen --currency JPY", 0, "scale 0")

	s.say(
		"account set acme --overdraft 2 --caps period=day,amount=0.75 --caps period=month,amount=9,paced=yes --clear low-available",
		0,
		"period=day,amount=0.750",
	)
	if a := s.account(
		"acme",
	); a.Overdraft != 2000 || len(a.Caps) != 2 || !a.Caps[1].Paced || a.LowAvailable != nil ||
		a.Metadata["team"] != "a,b" {
		t.Errorf("got %+v", a)
	}
	s.say("account set acme", 2, "name the settings")
	s.say("account set acme --overdraft=", 2, "overdraft is empty")
	s.say("account set acme --clear currency", 2, `"currency"`)
	s.say("account freeze acme", 0, "status frozen")
	s.say("debit acme 0.1", 1, "account_frozen")
	s.say("account unfreeze acme", 0, "status active", "overdraft 2.000")
	s.say("account show nobody", 1, "account_not_found")
	s.say("account list", 0, "acme active KWD 1.500 0.000 1.500 yen active JPY 0 0 0")

	var listed []ledger.Account
	if err := json.Unmarshal(
		[]byte(s.say("account list --json --limit 1", 0)),
		&listed,
	); err != nil || len(listed) != 1 ||
		listed[0].Balance != 1500 {
		t.Errorf("got %+v, %v", listed, err)
	}
}

func TestAccountCommandsTakeSchedulesAllowancesAndTrees(t *testing.T) {
	s := start(t)
	s.say(
		"account create acme --currency USD --timezone Europe/Berlin --low-available amount=5,cooldown=1h "+
			"--allowance amount=10,every=Month,rollover_max=2.50,anchor=2026-01-31 --schedule starts_at=2026-01-01,ends_at=2099-01-01,paced=yes",
		0,
		"balance 10.00",
		"low_available amount=5.00,cooldown=1h",
		"schedule starts_at=2025-12-31T23:00:00Z,ends_at=2098-12-31T23:00:00Z,paced=true",
		"allowance amount=10.00,every=month,anchor=2026-01-30T23:00:00Z,priority=50,rollover_max=2.50",
	)
	s.say(
		"account create acme~seat --parent acme --kind unfunded",
		0,
		"kind unfunded",
		"currency USD",
		"timezone Europe/Berlin",
	)
	s.say("account set acme --schedule hours=mon", 2, "write the whole as JSON")
	s.say(
		`account set acme --schedule {"starts_at":"2098-01-01T00:00:00Z","hours":[{"days":["mon"],"from":"09:00"}]}`,
		0,
		"days=[mon],from=09:00",
	)
	s.say("account show acme~seat", 0, "spendable 0.00", "blocked_by account=acme,code=outside_schedule")
	s.say("account set acme --clear schedule,allowance,low-available", 0, "spendable 10.00")
	if a := s.account("acme"); a.Schedule != nil || a.Allowance != nil || a.LowAvailable != nil {
		t.Errorf("got %+v", a)
	}
}

func TestOperationCommands(t *testing.T) {
	s := start(t)
	s.say("account create acme --currency USD", 0)
	key := regexp.MustCompile(`--key (\S+)`).FindStringSubmatch(s.say("credit acme 100", 0, "balance 100.00"))[1]
	s.say("credit acme 100.00 --key "+key, 0, "replayed true")
	s.say("credit acme 101 --key "+key, 1, "key_reused")
	s.say("debit acme 500", 1, "insufficient_funds", "100.00 is available")
	s.say("debit acme 1,000", 2, "has a comma")
	s.say("debit acme 0.001", 2, "never rounded")
	s.say("debit acme 1 --key=", 2, "key is empty")
	s.has("acme", 10000)

	s.say("debit acme 1250 --minor-units --key '=d --json", 0, `"amount":1250`)
	s.say("refund acme 0 --ref '=d", 2, "above zero")
	s.say("refund acme 2.50 --ref '=d --key r1", 0)
	s.say("lookup acme '=d", 0, "amount 12.50", "refunded 2.50", "refund 2.50 r1")

	s.say("hold acme 30 --key h --expires-in 1h", 0, "held 30.00")
	s.say("capture acme 10 --ref h --key c1 --final=false", 0, "held 20.00")
	s.say("capture acme 5 --ref h --key c2", 0, "held 0.00")
	s.say("refund acme --ref c1", 0, "amount 10.00")
	s.say("lookup acme h --json", 0, `"type":"hold"`, `"captured":1500,"refunded":1000`)
	s.say("lookup acme h", 0, "state closed", "captured 15.00", "refunded 10.00")
	s.say("lookup acme nothing", 1, "operation_not_found")
	s.has("acme", 8500)
}

func TestVersionHelpAndCompletion(t *testing.T) {
	t.Parallel()
	withEnvironment := func(variable string, args ...string) string {
		command := exec.Command(testbed.Binary(t), args...)
		command.Env = append(os.Environ(), variable)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Errorf("%s %v: %v\n%s", variable, args, err, output)
		}
		return string(output)
	}
	if got := withEnvironment(
		"HOTLEDGER_VERSION=1.2",
		"--version",
	); !regexp.MustCompile(`^hotledger \S+ go1`).
		MatchString(got) {
		t.Errorf("the version is %q", got)
	}
	if got := withEnvironment("COMP_LINE=hotledger account set acme --overd"); got != "--overdraft\n" {
		t.Errorf("it completes to %q", got)
	}
	script := testbed.Run(t, "completion", "bash").Stdout
	if got, err := exec.Command(testbed.Need(t, "bash"), "-c", script+"complete -p hotledger").
		CombinedOutput(); err != nil {
		t.Errorf("bash has no completion: %v, %s", err, got)
	}
	commands := []string{
		"status",
		"lookup",
		"statement",
		"match",
		"export",
		"import accounts",
		"import operations",
		"completion",
		"account list",
		"account show",
		"account create",
		"account set",
		"account freeze",
		"account unfreeze",
	}
	for _, operation := range ledger.OperationTypes {
		commands = append(commands, string(operation))
	}
	for _, command := range commands {
		help := testbed.Run(t, append(strings.Fields(command), "--help")...).Stdout
		if !regexp.MustCompile(`(?m)^ *(eval ...)?hotledger `+command).MatchString(help) ||
			strings.Contains(help, "HOTLEDGER_KEY)") {
			t.Errorf("%s has no example, or takes its key from the environment:\n%s", command, help)
		}
	}
}
