package client

import (
	"errors"
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// errMisdirected is the failure of an attempt that got another caller's reply, for instance
// through a faulty proxy. Such a reply counts as lost, so the request is sent again.
var errMisdirected = errors.New("the reply belongs to another request")

// subject is what a request is about, and so what its reply must be about.
type subject struct {
	account string
	// key is empty for a request about the account itself.
	key string
	// receivers are those that the request names. A refund that names none may be refused by any account.
	receivers   []string
	anyReceiver bool
	// voidedKey is set for a void.
	voidedKey string
}

func subjectOf(op *ledger.Operation) subject {
	about := subject{account: op.Account, key: op.Key}
	for leg := range op.EachLeg {
		about.receivers = append(about.receivers, leg.To)
	}
	about.anyReceiver = op.Type == ledger.Refund && about.receivers == nil
	if op.Type == ledger.Void {
		about.voidedKey = op.Ref
	}
	return about
}

func (s subject) matchesResult(result *ledger.Result) bool {
	return result.Account == s.account && result.Key == s.key
}

func (s subject) matchesAccount(account *ledger.Account) bool {
	return account != nil && account.ID == s.account
}

// matchesRefusal reports whether the problem can be this request's. An operation is refused by its
// account, an ancestor or a receiver, and ancestors share the root of an id.
func (s subject) matchesRefusal(problem *ledger.Problem) bool {
	if problem.Operation != nil {
		applied := subject{account: s.account, key: s.key}
		if s.voidedKey != "" {
			applied.key = s.voidedKey
		}
		return applied.matchesResult(problem.Operation)
	}
	// An account's settings may name any other account, which can then be the cause of a refusal.
	if problem.Account == "" || s.key == "" || s.anyReceiver {
		return true
	}
	return ledger.Root(problem.Account) == ledger.Root(s.account) || slices.Contains(s.receivers, problem.Account)
}

// unlessMisdirected returns the failure, or a lost reply if it is a refusal about none of the subjects.
func (f *failure) unlessMisdirected(subjects ...subject) *failure {
	problem, isRefusal := errors.AsType[*ledger.Problem](f.err)
	if !isRefusal {
		return f
	}
	for _, about := range subjects {
		if about.matchesRefusal(problem) {
			return f
		}
	}
	return lost(errMisdirected)
}
