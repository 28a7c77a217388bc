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
//   - A whole renewal either reserves all that it asks for or changes nothing, so the lesser
//     of the old and the new slice may be spent meanwhile.
//   - A partial one may reserve nothing, so spending stops for it. It is sent only when money is short.
//   - A request in doubt could land after later ones and shrink the hold, so it is voided before any other.

// tenure is a lease's dealings with the service. Its times count from Lease.began.
type tenure struct {
	// granted is all that was spent, and what is left.
	granted int64
	// hold is the key of the lease's hold, if it has one, and base what was spent before that.
	hold string
	base int64
	// slice is what the hold last reserved, and available what the account had besides.
	slice, available int64
	// short says that the next renewal must be partial, and useless that the hold must be closed.
	short, useless, closing bool

	// request is the last hold or renewal, and doubt says that its fate is unknown.
	request sending
	doubt   bool
	// renewed is the last one that succeeded.
	renewed sending

	// A request may be sent from notBefore if it is urgent, may join others from early, and is sent at next.
	notBefore, early, next time.Duration
	failures               int
	err                    error
	// started says that Lease.opened is closed, and refusal is then why there is no lease.
	started bool
	refusal error
	// unclosed is why the hold could not be closed.
	unclosed error
}

// sending is a request, with the time and the total spent when it was made.
type sending struct {
	ledger.Operation
	sent  time.Duration
	spent int64
}

func (t *tenure) ended() bool { return t.closing && t.hold == "" && !t.doubt }

// turn returns when the lease may next send a request, and when it must.
func (l *Lease) turn() (may, must time.Duration) {
	if l.urgent.Load() || l.closing {
		return l.notBefore, l.notBefore
	}
	return l.early, l.next
}

// keep lets no more than so much be spent from now on, and returns the total spent until now.
func (l *Lease) keep(most int64) int64 {
	for {
		if left := l.left.Load(); l.left.CompareAndSwap(left, min(left, most)) {
			spent := l.granted - left
			l.granted = spent + min(left, most)
			return spent
		}
	}
}

// ask returns the lease's next operation.
func (l *Lease) ask() *ledger.Operation {
	op := ledger.Operation{Type: ledger.Renewal, Account: l.account, Key: NewKey(), Ref: l.hold}
	var goesOn int64
	switch {
	case l.doubt:
		op.Type, op.Ref = ledger.Void, l.request.Key
		return &op
	case l.hold == "":
		// After a refused spend, less than that would be of no use.
		missed := l.missed.Load()
		op.Type, op.OnExpiry, op.Metadata = ledger.Hold, ledger.Capture, l.config.Metadata
		op.ExpiresIn = ledger.Duration(l.config.Lifetime)
		if op.Amount, op.Partial = missed, missed == 0; op.Partial {
			op.Amount = l.config.Least
		}
	case l.closing || l.useless:
		op.Reserves(0)
	default:
		if op.Amount, op.Partial = l.size(), l.short; !op.Partial {
			goesOn = op.Amount
		}
	}
	l.request = sending{sent: l.now(), spent: l.keep(goesOn)}
	if l.hold != "" {
		op.Used = new(l.request.spent - l.base)
	}
	l.request.Operation = op
	return &op
}

// size is twice what the lease spends between renewals. It at most doubles or halves each time, and
// takes a small part of what an account has left, so that bidders grow side by side and share the end.
func (l *Lease) size() int64 {
	spent, elapsed := l.granted-l.left.Load()-l.renewed.spent, max(1, l.now()-l.renewed.sent)
	needed := 2 * float64(spent) * max(1, float64(l.config.Every)/float64(elapsed))
	size := max(l.slice/2, int64(min(needed, 2*float64(l.slice))))
	// An unfunded budget, or one in its overdraft, does not show what it has left.
	if l.available > 0 {
		size = min(size, (l.available+l.slice)/32)
	}
	return min(l.config.Most, max(size, l.config.Least, l.missed.Load()))
}

// hear takes in what became of the operation of ask.
func (l *Lease) hear(result *ledger.Result, failed *failure) {
	var problem *ledger.Problem
	if failed != nil {
		problem, _ = errors.AsType[*ledger.Problem](failed.err)
	}
	l.notBefore, l.early, l.next = 0, 0, 0
	switch {
	case l.doubt && failed == nil:
		l.doubt = false
	case l.doubt && problem != nil && problem.Code == ledger.AlreadyApplied && problem.Operation != nil:
		l.doubt = false
		l.gain(problem.Operation)
		l.early, l.next = 0, 0
	case failed == nil:
		l.gain(result)
	case failed.transient || failed.doubt:
		// Closing twice does no harm.
		l.doubt = l.doubt || failed.doubt && !l.request.ZeroAmount
		l.retry(failed)
	default:
		l.lose(failed, problem)
	}
}

// gain starts on the slice that a request has reserved.
func (l *Lease) gain(result *ledger.Result) {
	r, reserved := l.request, result.Amount
	if l.err, l.failures = nil, 0; r.ZeroAmount {
		l.hold, l.useless = "", false
		return
	}
	if r.Type == ledger.Hold {
		l.hold, l.base = r.Key, r.spent
	} else if reserved = 0; result.Reserved != nil {
		reserved = *result.Reserved
	}
	defer l.start(nil)
	l.renewed, l.slice, l.available, l.short = r, reserved, result.Available, reserved < r.Amount
	// Crumbs go back, where they may add up to a spend. With no hold, refusals store nothing and give their cause.
	if l.useless = l.short && reserved < max(1, l.missed.Load()); l.useless || l.closing {
		return
	}
	// The hold was made after the request was sent, and a tenth is left for the clocks' drift. Cap periods,
	// pacing and a schedule's hours all turn on a minute, and a slice must not carry the last one's into the next.
	turn := result.At.Truncate(time.Minute).Add(time.Minute).Sub(result.At)
	l.low.Store((reserved + 1) / 2)
	l.until.Store(int64(r.sent + min(l.config.Lifetime/10*9, turn)))
	l.left.Add(r.spent + reserved - l.granted)
	l.granted = r.spent + reserved
	l.missed.Store(0)
	l.urgent.Store(false)

	interval := l.config.Every
	if reserved <= l.config.Least {
		interval = l.config.Lifetime / 3
	}
	l.next = min(r.sent+interval, l.now()+turn)
	l.early = min(r.sent+interval/2, l.next)
}

// retry waits after a failure that may pass.
func (l *Lease) retry(failed *failure) {
	l.err = failed.err
	if l.failures++; l.failures >= l.keeper.service.config.Attempts {
		l.start(failed.err)
	}
	wait := min(l.config.Every, max(failed.wait, roundGap<<min(l.failures, 20)))
	l.notBefore = l.now() + wait/2 + rand.N(wait/2+1)
	l.early, l.next = l.notBefore, l.notBefore
}

// lose follows a refusal, which has changed nothing. problem is nil if it is not the service's.
func (l *Lease) lose(failed *failure, problem *ledger.Problem) {
	l.err, l.failures = failed.err, 0
	r, gone := &l.request, errors.Is(l.err, ledger.HoldClosed) || errors.Is(l.err, ledger.OperationNotFound) || errors.Is(l.err, ledger.AccountClosed)
	blocked := problem != nil && (problem.Status == http.StatusPaymentRequired || problem.Code == ledger.AccountFrozen || problem.Code == ledger.OutsideSchedule)
	switch {
	case l.closing && (l.doubt || r.ZeroAmount && !gone):
		// Its hold is left to expire.
		l.hold, l.doubt, l.unclosed = "", false, l.err
	case l.doubt:
		l.start(l.err)
		l.rest(time.Time{})
	case gone && r.ZeroAmount:
		// A request whose reply was lost has closed it.
		l.hold, l.useless, l.err = "", false, nil
	case gone && r.Type == ledger.Renewal:
		// It has expired and was charged in full. Closing it gives back what was not spent.
		l.keep(0)
		l.useless = true
	case blocked && r.Type == ledger.Renewal && !r.Partial && !r.ZeroAmount:
		l.keep(0)
		l.short = true
	case blocked:
		l.start(nil)
		l.rest(problem.RetryAt)
	default:
		l.start(l.err)
		l.rest(time.Time{})
	}
}

// rest waits after a refusal: for long unless a spend is missed, and no longer than until it may end.
func (l *Lease) rest(retryAt time.Time) {
	wait := l.config.Every
	if until := time.Until(retryAt); until > 0 {
		wait = min(wait, until)
	}
	l.urgent.Store(false)
	l.notBefore, l.early, l.next = l.now()+wait, l.now()+l.config.Lifetime/6, l.now()+l.config.Lifetime/3
}

// start answers the call that waits for the lease, if it still does.
func (l *Lease) start(refusal error) {
	if !l.started {
		l.started, l.refusal, l.closing = true, refusal, l.closing || refusal != nil
		close(l.opened)
	}
}
