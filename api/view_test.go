package api

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

var tokenView = view{scope: access.Scope{{Prefix: "mine"}}, token: true}

func encoded(t *testing.T, value any) string {
	t.Helper()
	text, err := appendJSON(nil, value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// hiddenIn lists what a JSON text has that tokenView must hide.
func hiddenIn(text string) (found []string) {
	// The grant that fill makes is of an account outside the scope, and it comes first in its list.
	for _, member := range []string{`"metadata":`, `"actor":`, `"grants":[{"grant":"a`} {
		if strings.Contains(text, member) {
			found = append(found, member)
		}
	}
	return found
}

// A route that is added with a new type of reply fails here, until view.of knows that type.
func TestATokenSeesNoMetadataActorOrOutsideGrantInAnyReply(t *testing.T) {
	hidden := map[string]bool{}
	for _, r := range New(newFake(), patient).routes() {
		body := reflect.TypeOf(ledger.Status{})
		if r.Method == get && len(r.Replies) > 0 && reflect.ValueOf(r.Replies[0].Body).Kind() == reflect.Struct {
			body = reflect.TypeOf(r.Replies[0].Body)
		}
		full := reflect.New(body)
		fill(full.Elem())
		before := encoded(t, full.Interface())
		for _, member := range hiddenIn(before) {
			hidden[member] = true
		}

		// A handler sends either the value or a pointer to it.
		ofPointer := hiddenIn(encoded(t, tokenView.of(full.Interface())))
		ofValue := hiddenIn(encoded(t, tokenView.of(full.Elem().Interface())))
		if ofPointer != nil && ofValue != nil {
			t.Errorf("%s shows a token %v", r.Path, ofValue)
		}
		if encoded(t, full.Interface()) != before {
			t.Errorf("%s: the view changed the ledger's own value", r.Path)
		}
	}
	if len(hidden) != 3 {
		t.Errorf("the replies had only %v to hide", hidden)
	}
}

func TestATokenStillSeesTheOtherChangesOfAnEntry(t *testing.T) {
	entry := ledger.Entry{Key: "metadata", Changes: map[string]ledger.SettingChange{"metadata": {}, "overdraft": {}}}
	got := tokenView.entry(entry)
	if _, kept := got.Changes["overdraft"]; !kept || len(got.Changes) != 1 || got.Key != "metadata" {
		t.Errorf("got %+v", got)
	}
}

func TestStatusShowsAScopeOnlyItsOwnAccounts(t *testing.T) {
	got := tokenView.status(ledger.Status{
		Writable:   true,
		Incidents:  []ledger.Incident{{Detail: "theirs"}},
		Partitions: []ledger.PartitionStatus{{Problem: "theirs is locked"}},
		Traffic: ledger.Traffic{
			OperationsPerSecond: 12,
			Busiest: []ledger.Busy{
				{Account: "theirs", OperationsPerSecond: 9},
				{Account: "mine#1", OperationsPerSecond: 3},
			},
		},
	})
	if strings.Contains(fmt.Sprint(got), "theirs") || got.Traffic.OperationsPerSecond != 3 {
		t.Errorf("got %+v", got)
	}
	if !got.Writable || len(got.Partitions) != 1 {
		t.Errorf("the service's health is missing from %+v", got)
	}
}
