package client

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// periodStep divides the starts of all calendar periods, in every time zone.
const periodStep = 15 * time.Minute

// handleOutcome takes in what became of a hold's last request.
func (l *Lease) handleOutcome(h *leaseHold, result *ledger.Result, failed *failure) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var problem *ledger.Problem
	if failed != nil {
		problem, _ = errors.AsType[*ledger.Problem](failed.err)
	}
	foundApplied := problem != nil && problem.Code == ledger.AlreadyApplied && problem.Operation != nil

	// The next request goes at once, unless one of the cases sets a later time.
	h.notBefore, h.joinAt, h.sendAt = 0, 0, 0
	switch {
	case h.inDoubt && failed == nil:
		// The void applied, so the request in doubt never will.
		h.inDoubt = false
	case h.inDoubt && foundApplied:
		// The request in doubt had applied. That may be long ago, so it is renewed at once.
		h.inDoubt = false
		l.handleSuccess(h, problem.Operation)
		h.notBefore, h.joinAt, h.sendAt = 0, 0, 0
	case failed == nil:
		l.handleSuccess(h, result)
	case failed.transient || failed.doubt:
		l.handleTransientFailure(h, failed)
	default:
		l.handleRefusal(h, failed.err, problem)
	}
}

// handleSuccess records what the last request has reserved.
func (l *Lease) handleSuccess(h *leaseHold, result *ledger.Result) {
	request := &h.lastSent
	h.err = nil
	h.failures = 0
	if request.closesHold() {
		h.closed = true
		return
	}

	slice := request.Amount
	if request.Type == ledger.Hold {
		h.key = request.Key
		slice = result.Amount
	}
	h.at = result.At
	h.undated = false
	h.reported = request.used
	h.limit = request.used + slice

	switch {
	case h.retired:
	case slice < request.Amount && slice < l.demand.missed:
		// A slice too small for one bid goes back, where it may add up with others to a bid. And with
		// no hold, further refusals store nothing and give their cause.
		l.demand.slice = 0
		l.retire(h)
	default:
		l.startSlice(h)
		l.demand = demand{
			slice:        slice,
			available:    result.Available,
			since:        request.at,
			spentBefore:  request.leaseSpent,
			mostReserved: l.reserved,
		}
	}
	l.answerOpen(nil)
}

// startSlice lets the slice be used that the last request has reserved, and plans its renewal.
func (l *Lease) startSlice(h *leaseHold) {
	request := &h.lastSent
	untilNext := func(step time.Duration) time.Duration { return h.at.Truncate(step).Add(step).Sub(h.at) }

	// Cap periods, pacing and a schedule's hours all change on a minute, and a slice must not carry
	// one minute's money into the next. The hold was made after the request was sent, and a tenth of
	// its life is left for the clocks' drift.
	h.usableUntil = request.at + min(l.config.Lifetime/10*9, untilNext(time.Minute))
	h.periodEnds = request.at + untilNext(periodStep)

	interval := l.config.Every
	h.idle = request.Amount <= l.config.Least && h.openBids == 0
	if h.idle {
		interval = l.config.Lifetime / 3
	}
	h.sendAt = min(request.at+interval, l.now()+untilNext(time.Minute))
	h.joinAt = min(request.at+interval/2, h.sendAt)

	h.urgent = false
	h.low = (h.free() + 1) / 2
	// Where open bids take all that the hold can get, renewing sooner would gain nothing.
	isFull := request.Amount == l.config.Most && h.free() < l.demand.missed && h.openBids > 0
	if h.cannotGrow || isFull {
		h.notBefore = h.sendAt
	}
	h.cannotGrow = false
}

// handleTransientFailure backs off before the next request.
func (l *Lease) handleTransientFailure(h *leaseHold, failed *failure) {
	// Closing a hold twice does no harm, so that request needs no void.
	if failed.doubt && !h.lastSent.closesHold() {
		h.inDoubt = true
	}
	h.err = failed.err
	h.failures++
	backoff := roundGap << min(h.failures, 20)
	wait := min(l.config.Every, max(failed.wait, backoff))
	retryAt := l.now() + wait/2 + rand.N(wait/2+1)
	h.notBefore, h.joinAt, h.sendAt = retryAt, retryAt, retryAt
	if h.failures >= l.renewer.client.config.Attempts {
		l.answerOpen(failed.err)
	}
}

// handleRefusal follows a request that changed nothing. The problem is nil if something other than
// the service refused it.
func (l *Lease) handleRefusal(h *leaseHold, err error, problem *ledger.Problem) {
	request := &h.lastSent
	// A date is refused if its period has been locked, or if it is more than 35 days old.
	badDate := errors.Is(err, ledger.PeriodLocked) || errors.Is(err, ledger.InvalidRequest)
	if badDate && !h.inDoubt && !request.OccurredAt.IsZero() {
		h.undated = true
		return
	}
	h.err = err
	h.failures = 0
	holdGone := errors.Is(err, ledger.HoldClosed) ||
		errors.Is(err, ledger.OperationNotFound) ||
		errors.Is(err, ledger.AccountClosed)

	switch {
	case l.closing && (h.inDoubt || request.closesHold() && !holdGone):
		// The hold cannot be closed, and is left to expire.
		h.closed = true
		l.closeErr = err
	case h.inDoubt:
		// The void was refused, so the doubt stands.
		l.waitAfterRefusal(h, time.Time{})
		l.answerOpen(err)
	case holdGone && request.closesHold():
		// An earlier request, whose reply was lost, has closed it.
		h.closed = true
		h.err = nil
	case holdGone && request.Type == ledger.Renewal:
		// It has expired and was charged in full. Closing it gives back what was not spent.
		l.retire(h)
	case cannotSpendNow(problem) && request.Type == ledger.Renewal && !request.closesHold():
		l.handleShortage(h, problem)
	case cannotSpendNow(problem):
		l.demand.slice = 0
		l.waitAfterRefusal(h, problem.RetryAt)
		l.answerOpen(nil)
	default:
		l.waitAfterRefusal(h, time.Time{})
		l.answerOpen(err)
	}
}

// handleShortage follows a renewal that the account could not afford. The hold makes way for a new
// one, which takes what there is. But one with open bids would then keep its money from use until they
// are settled, so it first tries to stay as it is.
func (l *Lease) handleShortage(h *leaseHold, problem *ledger.Problem) {
	askedForMore := h.lastSent.used+h.lastSent.Amount > h.limit
	if problem.Status == http.StatusPaymentRequired && h.openBids > 0 && askedForMore && !h.cannotGrow {
		h.cannotGrow = true
		return
	}
	l.retire(h)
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

// waitAfterRefusal puts the next request off by a third of the lifetime. If a bid is refused
// meanwhile, it goes after Every, or at retryAt if that is sooner.
func (l *Lease) waitAfterRefusal(h *leaseHold, retryAt time.Time) {
	wait := l.config.Every
	untilRetry := time.Until(retryAt)
	if untilRetry > 0 {
		wait = min(wait, untilRetry)
	}
	h.urgent = false
	now := l.now()
	h.notBefore = now + wait
	h.joinAt = now + l.config.Lifetime/6
	h.sendAt = now + l.config.Lifetime/3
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
		l.retire(l.current)
	}
	close(l.opened)
}
