package ledger

import (
	"fmt"
	"net/http"
	"time"
)

// Code names the reason for a refusal or failure. A Code is also an error, so
// errors.Is(err, ledger.InsufficientFunds) matches a *Problem that carries it.
type Code string

// The codes. Later releases may add more.
const (
	InvalidRequest    Code = "invalid_request"
	Unauthorized      Code = "unauthorized"
	Forbidden         Code = "forbidden"
	InsufficientFunds Code = "insufficient_funds"
	CapExceeded       Code = "cap_exceeded"
	AccountNotFound   Code = "account_not_found"
	OperationNotFound Code = "operation_not_found"
	CodeNotFound      Code = "code_not_found"
	RouteNotFound     Code = "route_not_found"
	MethodNotAllowed  Code = "method_not_allowed"
	AccountExists     Code = "account_exists"
	AccountFrozen     Code = "account_frozen"
	AccountClosed     Code = "account_closed"
	AccountNotEmpty   Code = "account_not_empty"
	HoldClosed        Code = "hold_closed"
	ExceedsRemaining  Code = "exceeds_remaining"
	CurrencyMismatch  Code = "currency_mismatch"
	BalanceOverflow   Code = "balance_overflow"
	KeyVoided         Code = "key_voided"
	AlreadyApplied    Code = "already_applied"
	CrossPartition    Code = "cross_partition"
	CodeInUse         Code = "code_in_use"
	TooLarge          Code = "too_large"
	KeyReused         Code = "key_reused"
	RateLimited       Code = "rate_limited"
	Unavailable       Code = "unavailable"
	OutcomeUnknown    Code = "outcome_unknown"
	OutsideSchedule   Code = "outside_schedule"
	SettingsChanged   Code = "settings_changed"
	TooManyGrants     Code = "too_many_grants"
	PeriodLocked      Code = "period_locked"
)

func (c Code) Error() string { return string(c) }

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case InvalidRequest:
		return http.StatusBadRequest
	case Unauthorized:
		return http.StatusUnauthorized
	case InsufficientFunds, CapExceeded:
		return http.StatusPaymentRequired
	case Forbidden:
		return http.StatusForbidden
	case AccountNotFound, OperationNotFound, CodeNotFound, RouteNotFound:
		return http.StatusNotFound
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case KeyReused:
		return http.StatusUnprocessableEntity
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	case OutcomeUnknown:
		return http.StatusGatewayTimeout
	default:
		return http.StatusConflict
	}
}

// Problem is an RFC 9457 error body, with the figures that a caller needs.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   Code   `json:"code"`
	// Detail names the cause, for people.
	Detail string `json:"detail"`

	// Account is the account that refused, which may be a parent or a receiver.
	Account   string `json:"account,omitempty"`
	Available *int64 `json:"available,omitempty"`
	// Period names the cap that refused.
	Period Period `json:"period,omitempty"`
	// Remaining is what is left of a cap, a debit or a suspense item.
	Remaining *int64    `json:"remaining,omitempty"`
	RetryAt   time.Time `json:"retry_at,omitzero"`
	// Index is the place in a batch of the operation at fault.
	Index *int `json:"index,omitempty"`
	// Operation is what a void found already applied.
	Operation *Result `json:"operation,omitempty"`

	// RequestID is the reply's header Request-Id, which the Go client fills in.
	RequestID string `json:"-"`
}

// Refuse builds the problem for a code, with a detail that names the cause.
func Refuse(code Code, format string, args ...any) *Problem {
	status := code.Status()
	return &Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid builds an invalid_request problem.
func Invalid(format string, args ...any) *Problem {
	return Refuse(InvalidRequest, format, args...)
}

// NoAccount builds the account_not_found problem for id.
func NoAccount(id string) *Problem {
	return Refuse(AccountNotFound, "there is no account %q", id).On(id)
}

// TooMuchMoved builds the problem of a report whose period, which has that start, overflows for an account.
func TooMuchMoved(account string, start time.Time) *Problem {
	return Refuse(BalanceOverflow, "more money moved in the period from %s than a 64-bit integer holds; "+
		"ask for a shorter period", start.Format(time.RFC3339)).On(account)
}

// Error names the request if the service failed, since the cause is then in its log.
func (p *Problem) Error() string {
	if p.Status >= http.StatusInternalServerError && p.RequestID != "" {
		return fmt.Sprintf("%s: %s (request %s)", string(p.Code), p.Detail, p.RequestID)
	}
	return string(p.Code) + ": " + p.Detail
}

// Unwrap returns the code, for errors.Is.
func (p *Problem) Unwrap() error { return p.Code }

// On returns a copy that names the account.
func (p *Problem) On(account string) *Problem {
	named := *p
	named.Account = account
	return &named
}

// At returns a copy that names a place in a batch.
func (p *Problem) At(index int) *Problem {
	placed := *p
	placed.Index = &index
	return &placed
}
