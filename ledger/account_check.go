package ledger

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/hotledger/hotledger/internal/declared"
)

var (
	termsFields      = declared.Of[Terms]()
	newAccountFields = declared.Of[NewAccount]()
	// shardSettings are the settings that an account with shards may have.
	shardSettings = settingsFields.Named("metadata", "status", "posting", "timezone")
)

// Check refuses a request that no state of the ledger could accept.
func (n *NewAccount) Check() *Problem {
	terms := n.Terms()
	return cmp.Or(
		checkFields("", newAccountFields.Fields, reflect.ValueOf(n).Elem()),
		terms.checkTogether(n.ID),
		terms.checkOpening(n.OpeningBalance),
	)
}

// Check refuses terms that the account id cannot have.
func (t *Terms) Check(id string) *Problem {
	return cmp.Or(checkFields("", termsFields.Fields, reflect.ValueOf(t).Elem()), t.checkTogether(id))
}

// checkOpening holds the rules that apply only to a new account.
func (t *Terms) checkOpening(balance int64) *Problem {
	switch {
	case t.Status == Closed:
		return Invalid("status of a new account must be active or frozen")
	case t.Kind == Suspense && balance != 0:
		return Invalid("opening_balance of a suspense register must be 0, since no code could pay it out; " +
			"credit it instead")
	case t.Kind == Unfunded && balance != 0:
		return Invalid("opening_balance of an unfunded budget must be 0; " +
			"bring in what it has spent with a forced debit")
	case t.Shards > 0 && balance < 0:
		return Invalid("opening_balance of an account with shards must not be negative")
	default:
		return nil
	}
}

// checkTogether holds the rules that are about more than one field.
func (t *Terms) checkTogether(id string) *Problem {
	return cmp.Or(
		t.checkPosting(id),
		t.checkCaps(),
		t.checkParent(id),
		t.checkShards(),
		t.checkFunding(),
	)
}

func (t *Terms) checkPosting(id string) *Problem {
	switch {
	case t.Posting == nil:
		return nil
	case t.Posting.To == id:
		return Invalid("posting from %q to itself is a cycle", id)
	case t.Parent != "":
		return Invalid("a budget takes no posting, since its balance is a limit and not money; "+
			"set posting on the wallet above %q", id)
	default:
		return nil
	}
}

func (t *Terms) checkCaps() *Problem {
	var periods []Period
	for _, c := range t.Caps {
		if slices.Contains(periods, c.Period) {
			return Invalid("caps: period %q is given twice", c.Period)
		}
		periods = append(periods, c.Period)
	}
	return nil
}

func (t *Terms) checkParent(id string) *Problem {
	switch {
	case t.Parent == "":
		return nil
	case t.Parent == id || Root(t.Parent) != Root(id):
		return Invalid("the id of a budget must start as its parent's does, then ~: "+
			"%.140q cannot be under %.140q", id, t.Parent)
	case t.Kind == Suspense:
		return Invalid("a suspense register cannot have a parent")
	default:
		return nil
	}
}

func (t *Terms) checkShards() *Problem {
	if t.Shards == 0 {
		return nil
	}
	otherSettings := settingsFields.Stated(&t.Settings) &^ shardSettings
	if t.Kind != Standard || t.Status == Closed || t.Parent != "" || otherSettings != 0 {
		return Invalid("an account with shards takes no other setting but metadata, posting, " +
			"timezone, and a status of active or frozen")
	}
	if t.Posting != nil && t.Posting.Mode != PostSummary {
		return Invalid("an account with shards posts only in the mode summary")
	}
	return nil
}

func (t *Terms) checkFunding() *Problem {
	paced := t.Schedule != nil && t.Schedule.Paced
	switch {
	case t.Kind == Unfunded && t.Parent == "":
		return Invalid("an unfunded budget needs a parent")
	case t.Kind != Standard && (t.Allowance != nil || paced):
		return Invalid("a register or an unfunded budget has no funds of its own, " +
			"and takes no allowance or paced schedule")
	case t.Kind == Unfunded && t.LowAvailable != nil:
		return Invalid("an unfunded budget has no funds of its own to run low; " +
			"set low_available on the wallet above it")
	case t.Allowance != nil && t.Posting != nil:
		return Invalid("an account with posting takes no allowance")
	default:
		return nil
	}
}
