package client

import (
	"errors"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// The client names each attempt in the first of these headers, so that even one whose reply is lost can be
	// found in the service's log. A reply has the name that the service used in the second.
	ownIDHeader     = "X-Request-Id"
	requestIDHeader = "Request-Id"
)

// RequestID returns the name by which the service's log knows the last attempt of a failed call.
// It is empty if the client refused the call itself.
func RequestID(err error) string {
	if doubt, ok := errors.AsType[*DoubtError](err); ok {
		return RequestID(doubt.Last)
	}
	if problem, ok := errors.AsType[*ledger.Problem](err); ok {
		return problem.RequestID
	}
	if named, ok := errors.AsType[*attemptError](err); ok {
		return named.requestID
	}
	return ""
}

// attemptError is the error of an attempt that got no verdict.
type attemptError struct {
	error
	requestID string
}

func (e *attemptError) Unwrap() error { return e.error }

// ofRequest gives a failure's error the id of its request.
func (f *failure) ofRequest(id string) *failure {
	if problem, ok := errors.AsType[*ledger.Problem](f.err); ok {
		problem.RequestID = id
	} else {
		f.err = &attemptError{error: f.err, requestID: id}
	}
	return f
}
