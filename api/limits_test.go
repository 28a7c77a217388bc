package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// These are limits of package httpserver.
const (
	maxWrites   = 4096
	writeMemory = 56 << 20
)

// stuck is a ledger whose writes wait for their deadline.
func stuck() *fakeLedger {
	fake := newFake()
	fake.decide = func(ctx context.Context, _ ledger.Operation) ledger.Outcome {
		<-ctx.Done()
		return ledger.Outcome{Problem: &ledger.Problem{Status: http.StatusGatewayTimeout, Code: ledger.OutcomeUnknown}}
	}
	return fake
}

func TestBatchesPastTheirLimitsAreTooLarge(t *testing.T) {
	server := New(newFake(), patient)
	wantStatus(t, do(server, "POST /v1/batch", debits(ledger.MaxBatch, false)), http.StatusOK)
	tooMany := do(server, "POST /v1/batch", debits(ledger.MaxBatch+1, false))
	wantProblem(t, tooMany, ledger.TooLarge, "at most 10000 operations")
	wantStatus(t, do(server, "POST /v1/batch", debits(ledger.MaxAtomicBatch, true)), http.StatusOK)
	tooManyAtOnce := do(server, "POST /v1/batch", debits(ledger.MaxAtomicBatch+1, true))
	wantProblem(t, tooManyAtOnce, ledger.TooLarge, "at most 1000 operations")

	body := debits(1, false)
	body += strings.Repeat(" ", ledger.MaxBatchBytes-len(body))
	wantStatus(t, do(server, "POST /v1/batch", body), http.StatusOK)
	wantProblem(t, do(server, "POST /v1/batch", body+" "), ledger.TooLarge, "the limit is 8388608")

	chunked, w := request("POST /v1/batch", body+" "), httptest.NewRecorder()
	chunked.ContentLength = -1
	server.ServeHTTP(w, chunked)
	wantProblem(t, w, ledger.TooLarge, "8388608")
}

func TestARequestEndsWithinTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		w := do(New(stuck(), patient), "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, "k")
		wantStatus(t, w, http.StatusGatewayTimeout)
		if took := time.Since(started); took > patient.RequestTimeout || took < patient.RequestTimeout*9/10 {
			t.Errorf("took %v", took)
		}
	})
}

func TestWritesPastTheLimitWaitBrieflyAndAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := New(stuck(), patient)
		debit := func() *httptest.ResponseRecorder {
			return do(server, "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, "k")
		}
		var callers sync.WaitGroup
		for range maxWrites {
			callers.Go(func() { debit() })
		}
		synctest.Wait()
		started := time.Now()
		wantProblem(t, debit(), ledger.Unavailable, fmt.Sprint(maxWrites, " requests at once"))
		if took := time.Since(started); took != patient.RequestTimeout/20 {
			t.Errorf("took %v", took)
		}
		wantStatus(t, do(server, "GET /v1/status", ""), http.StatusOK)
		callers.Wait()
		wantStatus(t, debit(), http.StatusGatewayTimeout)
	})
}

func TestBatchesPastTheMemoryLimitWaitBrieflyAndAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, body := stuck(), debits(ledger.MaxBatch, false)
		server := New(fake, patient)
		fitting := int(writeMemory / batchBody.cost(int64(len(body))))
		var callers sync.WaitGroup
		for range fitting {
			callers.Go(func() { do(server, "POST /v1/batch", body) })
		}
		synctest.Wait()
		started := time.Now()
		wantProblem(t, do(server, "POST /v1/batch", body), ledger.Unavailable, "limit of memory")
		took := time.Since(started)
		if took != patient.RequestTimeout/5 || len(fake.applied) != fitting*ledger.MaxBatch {
			t.Errorf("took %v, and the ledger got %d operations", took, len(fake.applied))
		}
		// Ten thousand refusals hold far more memory than their short body suggests.
		emptyItems := `{"operations":[` + strings.Repeat("{},", ledger.MaxBatch-1) + `{}]}`
		wantProblem(t, do(server, "POST /v1/batch", emptyItems), ledger.Unavailable, "limit of memory")
		callers.Wait()
		wantStatus(t, do(server, "POST /v1/batch", body), http.StatusOK)
	})
}
