package journal

import (
	"slices"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestDigestTellsAnAccountFromItsKey(t *testing.T) {
	// This is the start of what sha256sum gives for "acme", a tab and "order-1", in base64.
	const want = "I36ceVRMynQu1KmgcDJr1Q"
	if got := (KeyID{Account: "acme", Key: "order-1"}).Digest(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if (KeyID{Account: "acmeo", Key: "rder-1"}).Digest() == want {
		t.Error("another account's key has the same digest")
	}
}

func TestAKeyIsReferredToByARepeatOrARefOnItsOwnAccount(t *testing.T) {
	var commands []*Command
	for _, op := range []ledger.Operation{
		{Account: "a", Key: "repeated"},
		{Account: "a", Key: "refunded"},
		{Account: "b", Key: "repeated"},
		{Account: "b", Key: "refunded"},
		{Account: "a", Key: "refund", Ref: "refunded"},
		{Account: "a", Key: "void", Ref: "late"},
		{Account: "a", Key: "late"},
		{Account: "a", Key: "repeated"},
	} {
		commands = append(commands, &Command{Operation: &op})
	}
	keys := nameKeys(commands)
	var got []int
	for place := range commands {
		if keys.isReferredTo(place) {
			got = append(got, place)
		}
	}
	if want := []int{0, 1, 6, 7}; !slices.Equal(got, want) {
		t.Errorf("got the places %v, want %v", got, want)
	}
}
