package stories

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// step is one line of a story: what is done, and what must come of it.
type step struct {
	action action
	want   want
}

type action interface {
	// do returns the body that a caller would get, or the refusal.
	do(s *stage) (any, error)
}

// want describes a reply. Facts are "path=value" words about its JSON, such as
// "caps.0.spent=30"; "path=" says that there is no such field, and "path.#" is
// the length of a list.
type want struct {
	refusal ledger.Code
	facts   string
	// stores says that the refusal leaves entries behind.
	stores bool
}

var (
	ok       = want{}
	replayed = shows("replayed=true")
)

func shows(facts string) want { return want{facts: facts} }

// balance also says that the operation was new.
func balance(amount int64) want { return shows(fmt.Sprint("replayed= balance=", amount)) }

// refused also says that nothing was stored.
func refused(code ledger.Code, facts ...string) want {
	return want{refusal: code, facts: strings.Join(facts, " ")}
}

// lists describes every row of a page or a batch.
func lists(rows ...string) want {
	facts := fmt.Sprint("data.#=", len(rows))
	for i, row := range rows {
		for fact := range strings.FieldsSeq(row) {
			facts += fmt.Sprintf(" data.%d.%s", i, fact)
		}
	}
	return shows(facts)
}

// play tells a story on every kind of stores.
func play(t *testing.T, steps []step) { playAcross(t, 1, steps) }

func playAcross(t *testing.T, partitions int, steps []step) {
	onEach(t, partitions, func(s *stage) {
		s.play(steps)
		s.finish()
	})
}

func (s *stage) play(steps []step) {
	s.t.Helper()
	for i, step := range steps {
		if fault := s.take(step); fault != "" {
			s.t.Fatalf("step %d, %s: %s", i+1, describe(step.action), fault)
		}
	}
}

// repeatUntil runs a job until a step comes out right. A job gives each page of
// its work only so long, and a loaded machine may need another round.
func (s *stage) repeatUntil(job deed, goal step) {
	s.t.Helper()
	testbed.Eventually(s.t, describe(goal.action)+" to show "+goal.want.facts, func() bool {
		return s.take(step{job, ok}) == "" && s.take(goal) == ""
	})
}

func describe(a action) string {
	if named, is := a.(deed); is {
		return named.name
	}
	return fmt.Sprintf("%.300s", encode(a))
}

// take returns what is wrong with a step's outcome, if anything.
func (s *stage) take(step step) (fault string) {
	var before string
	traceless := step.want.refusal != "" && !step.want.stores
	if traceless {
		before = s.snapshot()
	}
	s.forget()
	body, err := step.action.do(s)
	var problem *ledger.Problem
	switch {
	case errors.As(err, &problem) && problem.Code == step.want.refusal:
		if problem.Detail == "" || problem.Status != problem.Code.Status() {
			return "the refusal is malformed: " + encode(problem)
		}
		body = problem
	case err != nil || step.want.refusal != "":
		return fmt.Sprintf("got %.2000s, error %v; want refusal %q", encode(body), err, string(step.want.refusal))
	}
	if traceless {
		if after := s.snapshot(); after != before {
			return fmt.Sprintf("a refusal changed the ledger from\n%s\nto\n%s", before, after)
		}
	}
	got := factsOf(body)
	for fact := range strings.FieldsSeq(step.want.facts) {
		if path, value, _ := strings.Cut(fact, "="); got[path] != value {
			return fmt.Sprintf("got %s=%s, want %s, in %.4000s", path, got[path], fact, encode(body))
		}
	}
	return ""
}

// snapshot describes every live account, and how far each journal has got.
func (s *stage) snapshot() string {
	accounts, err := s.Reader.Accounts(s.ctx, ledger.AccountQuery{Paging: ledger.Paging{Limit: ledger.MaxPage}})
	s.must(err)
	cursors, err := s.db.Cursors(s.ctx)
	s.must(err)
	text := encode(accounts.Data)
	for i := range cursors {
		head, err := s.cache.Partition(i, len(cursors)).Inspect(s.ctx, &cursors[i])
		s.must(err)
		text += fmt.Sprint(" ", max(head.Sequence, cursors[i].Sequence))
	}
	return text
}

// finish checks what holds after any story: every key still gives its first
// reply and changes nothing, and the books are sound.
func (s *stage) finish() {
	s.t.Helper()
	before := s.snapshot()
	s.forget()
	again := make([]ledger.Operation, len(s.applied))
	for i, receipt := range s.applied {
		again[i] = receipt.operation
	}
	for i, outcome := range s.Apply(s.ctx, again, ledger.AckDatabase) {
		first := s.applied[i].result
		first.Replayed = true
		if outcome.Problem != nil || encode(outcome.Result) != encode(first) {
			s.t.Fatalf("sent again, %s gave %s", encode(first), encode(outcome))
		}
	}
	if after := s.snapshot(); after != before {
		s.t.Fatalf("replays changed the ledger from\n%s\nto\n%s", before, after)
	}
	s.audit()
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// factsOf lists every value in a body's JSON by its path.
func factsOf(body any) map[string]string {
	decoder := json.NewDecoder(bytes.NewBufferString(encode(body)))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		panic(err)
	}
	facts := map[string]string{}
	var walk func(prefix string, value any)
	walk = func(prefix string, value any) {
		path := strings.TrimSuffix(prefix, ".")
		switch value := value.(type) {
		case nil:
		case map[string]any:
			facts[path] = "{}"
			for name, field := range value {
				walk(prefix+name+".", field)
			}
		case []any:
			facts[path], facts[prefix+"#"] = "[]", strconv.Itoa(len(value))
			for i, item := range value {
				walk(prefix+strconv.Itoa(i)+".", item)
			}
		default:
			facts[path] = fmt.Sprint(value)
		}
	}
	walk("", tree)
	return facts
}
