package files

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// terminalWith returns a new terminal on which a text has been typed.
func terminalWith(t *testing.T, typed string) *os.File {
	keyboard := testbed.MustGet(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { keyboard.Close() })
	testbed.Must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number := testbed.MustGet(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := testbed.MustGet(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { terminal.Close() })
	testbed.MustGet(keyboard.WriteString(typed))
	return terminal
}

func TestAChangeByPrefixAsksOnATerminal(t *testing.T) {
	s := start(t)
	s.say("account create io1", 0)
	for _, c := range []struct {
		command, typed string
		asks           bool
		status         ledger.AccountStatus
	}{
		{"freeze", "\n", true, ledger.Active},
		{"freeze", "Y\n", true, ledger.Frozen},
		{"unfreeze --yes", "n\n", false, ledger.Active},
	} {
		arguments := strings.Fields("account " + c.command + " --prefix io --url " + s.url)
		command := exec.CommandContext(t.Context(), testbed.Binary(t), arguments...)
		command.Stdin = terminalWith(t, c.typed)
		output, err := command.CombinedOutput()
		if strings.Contains(string(output), "[y/N]") != c.asks || s.account("io1").Status != c.status {
			t.Errorf("%+v gave %s, %v", c, output, err)
		}
	}
}
