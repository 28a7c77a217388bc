package sdk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// A driver carries out one command with a client, and answers in JSON. An error is an object whose
// "error" is the name of its class, such as insufficient_funds, doubt or transport, beside its figures.
//
//	connect CONFIG   makes a new client
//	call CALL        calls a method
//	start [CALL]     starts calls at once; cancel ends them early, and finish gives their answers
//	open CALL        makes an iterator and closes the last; next gives its next value, or null at its end
//	begin CALL       enters the work of with_hold; end COST returns from it, and fail throws
//	cost COST        sets the cost within that work; raise_to AMOUNT raises its hold, and gives its amount
//	stopped          waits until that work is told to stop, and gives the reason
//	verify WEBHOOK   checks a signature
type driver func(t *testing.T, command string, argument any) []byte

// call names a method as Python does. Fields are its named arguments, or TypeScript's object.
type call struct {
	Method string            `json:"method"`
	Args   []json.RawMessage `json:"args"`
	Fields json.RawMessage   `json:"fields"`
}

// parseCall reads `method ARGUMENT… {FIELDS}`, in which each part is JSON.
func parseCall(text string) call {
	method, rest, _ := strings.Cut(text, " ")
	c := call{Method: method, Args: []json.RawMessage{}}
	for parts := json.NewDecoder(strings.NewReader(rest)); parts.More(); {
		var part json.RawMessage
		if err := parts.Decode(&part); err != nil {
			panic(fmt.Errorf("%s: %w", text, err))
		}
		if part[0] == '{' {
			c.Fields = part
		} else {
			c.Args = append(c.Args, part)
		}
	}
	return c
}

// startDriver runs a program that takes a command on each line. It must end by itself when they do, which
// shows that the client leaves no timer or connection behind, and must print no warning.
func startDriver(t *testing.T, cmd *exec.Cmd) driver {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	commands := testbed.MustGet(cmd.StdinPipe())
	answers := bufio.NewReader(testbed.MustGet(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	impatience := func() *time.Timer {
		return time.AfterFunc(testbed.Patience, func() { _ = cmd.Process.Signal(os.Kill) })
	}
	t.Cleanup(func() {
		defer impatience().Stop()
		_ = commands.Close()
		if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("the driver ended with %v, and printed:\n%s", err, &stderr)
		}
	})
	return func(t *testing.T, command string, argument any) []byte {
		t.Helper()
		defer impatience().Stop()
		fmt.Fprintf(commands, "%s\n", testbed.MustGet(json.Marshal([]any{command, argument})))
		answer, err := answers.ReadBytes('\n')
		if err != nil {
			t.Fatalf("the driver did not answer %s: %v", command, err)
		}
		return answer
	}
}

// answer is what a command gave.
type answer struct {
	t     *testing.T
	about string
	// id is what $ stands for.
	id    string
	value any
}

func parse(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		panic(fmt.Errorf("%s: %w", text, err))
	}
	return value
}

// is wants the answer to have all that the JSON has, where null also stands for an absent field.
func (a answer) is(want string) answer {
	a.t.Helper()
	if !a.has(want) {
		a.t.Fatalf("%.300s\n gave %.2000s\n want %.2000s", a.about, testbed.MustGet(json.Marshal(a.value)), want)
	}
	return a
}

func (a answer) has(want string) bool {
	return includes(a.value, parse([]byte(strings.ReplaceAll(want, "$", a.id))))
}

func (a answer) text(field string) string { return fmt.Sprint(a.value.(map[string]any)[field]) }

func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		// An error passes only where one is wanted.
		ok = ok && (object["error"] == nil) == (want["error"] == nil)
		for name, value := range want {
			ok = ok && includes(object[name], value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && includes(list[i], want[i])
		}
		return ok
	default:
		return got == want
	}
}
