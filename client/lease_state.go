package client

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// What a lease may spend is always covered by its hold, whatever has become of a request under way:
//
//   - A whole renewal either reserves all that it asks for or changes nothing, so the lesser of the
//     old and the new slice may be spent meanwhile.
//   - A partial one may reserve nothing, so spending stops for it. It is sent only when money is short.
//   - A request in doubt could land after later ones and shrink the hold, so it is voided before any
//     other is sent.

// maxShareOfFunds limits a slice to 1/32 of what the account has left.
const maxShareOfFunds = 32

// leaseState is what a lease knows of its hold and its requests. The renewer's mutex guards it,
// and its times count from Lease.began.
type leaseState struct {
	// granted is all that was spent, plus what is left to spend.
	granted int64
	// holdKey names the lease's hold, if it has one.
	holdKey string
	// spentBeforeHold is what the lease had spent from earlier holds when it took this one.
	spentBeforeHold int64
	// slice is what the hold last reserved, and available is what the account had besides.
	slice, available int64

	// fundsShort says that the next renewal must be partial.
	fundsShort bool
	// dropHold says that the hold is of no more use. It is closed, and a new one is taken.
	dropHold bool
	// closing says that the lease itself is ending.
	closing bool

	// lastSent is the last hold or renewal, and inDoubt says that its outcome is unknown.
	lastSent sentRequest
	inDoubt  bool
	// lastApplied is the last one that succeeded.
	lastApplied sentRequest

	// The next request is sent at sendAt. It may join those of other leases from joinAt, and if it
	// becomes urgent it is sent from notBefore.
	notBefore, joinAt, sendAt time.Duration

	// failures counts the transient failures in a row, and err is why the last request failed.
	failures int
	err      error

	// openAnswered says that Lease.opened is closed. openErr is then why there is no lease.
	openAnswered bool
	openErr      error
	// closeErr is why the hold could not be closed.
	closeErr error
}

// sentRequest is a hold or renewal, with the time and the total spent when it was made.
type sentRequest struct {
	ledger.Operation
	at    time.Duration
	spent int64
}

// closesHold reports whether the request is a renewal that reserves nothing.
func (r *sentRequest) closesHold() bool { return r.ZeroAmount }

func (l *Lease) ended() bool { return l.closing && l.holdKey == "" && !l.inDoubt }

// sendWindow returns when the lease may next send a request, and when it must.
func (l *Lease) sendWindow() (earliest, latest time.Duration) {
	if l.urgent.Load() || l.closing {
		return l.notBefore, l.notBefore
	}
	return l.joinAt, l.sendAt
}

// limitSpending lets no more than most be spent from now on. It returns the total spent until now.
func (l *Lease) limitSpending(most int64) int64 {
	for {
		left := l.left.Load()
		kept := min(left, most)
		if l.left.CompareAndSwap(left, kept) {
			spent := l.granted - left
			l.granted = spent + kept
			return spent
		}
	}
}

// nextOperation returns what the lease sends next, and limits its spending to what is covered
// whether or not that applies.
func (l *Lease) nextOperation() *ledger.Operation {
	if l.inDoubt {
		return &ledger.Operation{Type: ledger.Void, Account: l.account, Key: NewKey(), Ref: l.lastSent.Key}
	}
	op := ledger.Operation{Type: ledger.Renewal, Account: l.account, Key: NewKey(), Ref: l.holdKey}
	var spendableMeanwhile int64
	switch {
	case l.holdKey == "":
		op = l.newHold()
	case l.closing || l.dropHold:
		op.Reserves(0)
	case l.fundsShort:
		op.Amount = l.nextSlice()
		op.Partial = true
	default:
		op.Amount = l.nextSlice()
		spendableMeanwhile = op.Amount
	}

	at := l.now()
	spent := l.limitSpending(spendableMeanwhile)
	if op.Type == ledger.Renewal {
		op.Used = new(spent - l.spentBeforeHold)
	}
	l.lastSent = sentRequest{Operation: op, at: at, spent: spent}
	return &op
}

func (l *Lease) newHold() ledger.Operation {
	hold := ledger.Operation{
		Type:      ledger.Hold,
		Account:   l.account,
		Key:       NewKey(),
		Amount:    l.config.Least,
		Partial:   true,
		OnExpiry:  ledger.Capture,
		ExpiresIn: ledger.Duration(l.config.Lifetime),
		Metadata:  l.config.Metadata,
	}
	// After a refused spend, less than its amount would be of no use.
	missed := l.missed.Load()
	if missed != 0 {
		hold.Amount = missed
		hold.Partial = false
	}
	return hold
}

// nextSlice is twice what the lease spends between renewals. It at most doubles or halves each
// time, and takes a small part of what an account has left, so that bidders grow side by side and
// share the end of a budget.
func (l *Lease) nextSlice() int64 {
	spent := l.granted - l.left.Load() - l.lastApplied.spent
	elapsed := max(1, l.now()-l.lastApplied.at)
	needed := 2 * float64(spent) * max(1, float64(l.config.Every)/float64(elapsed))
	size := max(l.slice/2, int64(min(needed, 2*float64(l.slice))))
	// An unfunded budget, or one in its overdraft, does not show what it has left.
	if l.available > 0 {
		size = min(size, (l.available+l.slice)/maxShareOfFunds)
	}
	return min(l.config.Most, max(size, l.config.Least, l.missed.Load()))
}

// handleOutcome takes in what became of the operation that nextOperation gave.
func (l *Lease) handleOutcome(result *ledger.Result, failed *failure) {
	var problem *ledger.Problem
	if failed != nil {
		problem, _ = errors.AsType[*ledger.Problem](failed.err)
	}
	foundApplied := problem != nil && problem.Code == ledger.AlreadyApplied && problem.Operation != nil

	// The next request goes at once, unless one of the cases sets a later time.
	l.notBefore, l.joinAt, l.sendAt = 0, 0, 0
	switch {
	case l.inDoubt && failed == nil:
		// The void applied, so the request in doubt never will.
		l.inDoubt = false
	case l.inDoubt && foundApplied:
		// The request in doubt had applied. That may be long ago, so it is renewed at once.
		l.inDoubt = false
		l.handleSuccess(problem.Operation)
		l.joinAt, l.sendAt = 0, 0
	case failed == nil:
		l.handleSuccess(result)
	case failed.transient || failed.doubt:
		l.handleTransientFailure(failed)
	default:
		l.handleRefusal(failed.err, problem)
	}
}

// handleSuccess records what the last request has reserved.
func (l *Lease) handleSuccess(result *ledger.Result) {
	request := l.lastSent
	l.err = nil
	l.failures = 0
	if request.closesHold() {
		l.forgetHold()
		return
	}

	var reserved int64
	if request.Type == ledger.Hold {
		l.holdKey = request.Key
		l.spentBeforeHold = request.spent
		reserved = result.Amount
	} else if result.Reserved != nil {
		reserved = *result.Reserved
	}
	l.lastApplied = request
	l.slice = reserved
	l.available = result.Available
	l.fundsShort = reserved < request.Amount

	// A slice too small for one spend goes back, where it may add up with others to a spend. And with
	// no hold, further refusals store nothing and give their cause.
	l.dropHold = l.fundsShort && reserved < max(1, l.missed.Load())
	if !l.dropHold && !l.closing {
		l.startSlice(result.At)
	}
	l.answerOpen(nil)
}

// startSlice lets the slice be spent that the service reserved at the given time, and plans its renewal.
func (l *Lease) startSlice(reservedAt time.Time) {
	request := l.lastApplied

	// Cap periods, pacing and a schedule's hours all change on a minute, and a slice must not carry
	// one minute's money into the next.
	untilNextMinute := reservedAt.Truncate(time.Minute).Add(time.Minute).Sub(reservedAt)
	// The hold was made after the request was sent. A tenth of its life is left for the clocks' drift.
	usableFor := min(l.config.Lifetime/10*9, untilNextMinute)

	l.low.Store((l.slice + 1) / 2)
	l.until.Store(int64(request.at + usableFor))
	granted := request.spent + l.slice
	l.left.Add(granted - l.granted)
	l.granted = granted
	l.missed.Store(0)
	l.urgent.Store(false)

	interval := l.config.Every
	if l.slice <= l.config.Least {
		interval = l.config.Lifetime / 3
	}
	l.sendAt = min(request.at+interval, l.now()+untilNextMinute)
	l.joinAt = min(request.at+interval/2, l.sendAt)
}

func (l *Lease) forgetHold() {
	l.holdKey = ""
	l.dropHold = false
}

// handleTransientFailure backs off before the next request.
func (l *Lease) handleTransientFailure(failed *failure) {
	// Closing a hold twice does no harm, so that request needs no void.
	if failed.doubt && !l.lastSent.closesHold() {
		l.inDoubt = true
	}
	l.err = failed.err
	l.failures++
	if l.failures >= l.renewer.client.config.Attempts {
		l.answerOpen(failed.err)
	}
	backoff := roundGap << min(l.failures, 20)
	wait := min(l.config.Every, max(failed.wait, backoff))
	retryAt := l.now() + wait/2 + rand.N(wait/2+1)
	l.notBefore, l.joinAt, l.sendAt = retryAt, retryAt, retryAt
}

// handleRefusal follows a request that changed nothing. The problem is nil if something other than
// the service refused it.
func (l *Lease) handleRefusal(err error, problem *ledger.Problem) {
	request := &l.lastSent
	l.err = err
	l.failures = 0
	holdGone := errors.Is(err, ledger.HoldClosed) ||
		errors.Is(err, ledger.OperationNotFound) ||
		errors.Is(err, ledger.AccountClosed)
	wholeRenewal := request.Type == ledger.Renewal && !request.Partial && !request.closesHold()

	switch {
	case l.closing && (l.inDoubt || request.closesHold() && !holdGone):
		// The hold cannot be closed, and is left to expire.
		l.holdKey = ""
		l.inDoubt = false
		l.closeErr = err
	case l.inDoubt:
		// The void was refused, so the doubt stands.
		l.answerOpen(err)
		l.waitAfterRefusal(time.Time{})
	case holdGone && request.closesHold():
		// An earlier request, whose reply was lost, has closed it.
		l.forgetHold()
		l.err = nil
	case holdGone && request.Type == ledger.Renewal:
		// It has expired and was charged in full. Closing it gives back what was not spent.
		l.limitSpending(0)
		l.dropHold = true
	case cannotSpendNow(problem) && wholeRenewal:
		l.limitSpending(0)
		l.fundsShort = true
	case cannotSpendNow(problem):
		l.answerOpen(nil)
		l.waitAfterRefusal(problem.RetryAt)
	default:
		l.answerOpen(err)
		l.waitAfterRefusal(time.Time{})
	}
}

// cannotSpendNow reports whether a refusal is for funds, a cap, a freeze or a schedule, all of which can end.
func cannotSpendNow(problem *ledger.Problem) bool {
	if problem == nil {
		return false
	}
	return problem.Status == http.StatusPaymentRequired ||
		problem.Code == ledger.AccountFrozen ||
		problem.Code == ledger.OutsideSchedule
}

// waitAfterRefusal puts the next request off by a third of the lifetime. If a spend is refused
// meanwhile, it goes after Every, or at retryAt if that is sooner.
func (l *Lease) waitAfterRefusal(retryAt time.Time) {
	wait := l.config.Every
	untilRetry := time.Until(retryAt)
	if untilRetry > 0 {
		wait = min(wait, untilRetry)
	}
	l.urgent.Store(false)
	now := l.now()
	l.notBefore = now + wait
	l.joinAt = now + l.config.Lifetime/6
	l.sendAt = now + l.config.Lifetime/3
}

// answerOpen lets the call of Client.Lease return, if it still waits. An error ends the lease.
func (l *Lease) answerOpen(err error) {
	if l.openAnswered {
		return
	}
	l.openAnswered = true
	l.openErr = err
	if err != nil {
		l.closing = true
	}
	close(l.opened)
}
