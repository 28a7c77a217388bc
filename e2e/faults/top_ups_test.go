package faults

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// prepaid is an account whose only new money comes from a receiver of available.low. One top-up always lifts it.
const (
	prepaid      = "prepaid"
	prepaidLow   = 100
	prepaidTopUp = 150
)

// cardCharger is that receiver. It keeps no table, and credits the account for every event that it gets.
type cardCharger struct {
	*httptest.Server
	crowd atomic.Pointer[crowd]
}

func (s *seeded) newCardCharger() *cardCharger {
	charger := &cardCharger{}
	var deliveries atomic.Int64
	charger.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event struct{ ID string }
		if json.NewDecoder(r.Body).Decode(&event) != nil {
			return // The sender has crashed.
		}
		charger.crowd.Load().perform(credit(prepaid, event.ID, prepaidTopUp), 0, 0)
		// Some answers are lost after the card was charged.
		if deliveries.Add(1)%3 == 0 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	s.Cleanup(charger.Close)
	return charger
}

// spendPrepaid opens the account, and spends from it until stop is called.
func (s *seeded) spendPrepaid() (stop func()) {
	first := s.instances[0]
	spec := model.Spec{ID: prepaid, Opening: prepaidLow}
	first.create(spec)
	first.insist(func() model.Reply {
		return first.Patch(prepaid, "low_available", map[string]any{"amount": prepaidLow, "cooldown": "1s"})
	})
	s.crowd.specs = append(s.crowd.specs, spec)
	s.charger.crowd.Store(s.crowd)

	var stopping atomic.Bool
	var spender sync.WaitGroup
	spender.Go(func() {
		for draw := rand.New(rand.NewPCG(s.seed, 0)); !stopping.Load(); time.Sleep(50 * time.Millisecond) {
			s.crowd.do(draw, debit(prepaid, s.crowd.newKey(), 1+draw.Int64N(40)))
		}
	})
	stop = func() {
		stopping.Store(true)
		spender.Wait()
	}
	s.Cleanup(func() {
		s.crowd.aborted.Store(true)
		stop()
	})
	return stop
}

// checkTopUps wants the account to be left with money, and to have been topped up once each time that it ran low.
func (s *seeded) checkTopUps() {
	testbed.Eventually(s, "the last top-up", func() bool {
		// This brings on the retries, and frees the events that a crashed instance had taken.
		s.lead.Add(int64(10 * time.Second))
		s.instances[0].drain()
		return s.number("SELECT balance FROM accounts WHERE id = $1", prepaid) >= prepaidLow
	})
	s.charger.Close()
	// Other clients may refund its debits, which lifts it but ends no episode. So it need not be low at a top-up.
	var topUps int
	var hasRunLow bool
	for _, e := range s.readBooks()[prepaid].entries {
		if e.Type == "credit" {
			if !hasRunLow {
				s.Errorf("the account has not run low since its last top-up, and gets another: %+v", e)
			}
			topUps++
			hasRunLow = false
		}
		hasRunLow = hasRunLow || e.Balance < prepaidLow
	}
	if topUps == 0 {
		s.Error("the run had no top-up")
	}
}
