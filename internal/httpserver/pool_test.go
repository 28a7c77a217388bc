package httpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// takeAll takes one unit after another, and returns how many the caller got.
func takeAll(p *Pool, caller Caller) (taken int64) {
	for p.TryTake(caller, 1) == nil {
		taken++
	}
	return taken
}

func TestACallerAloneGetsItsShare(t *testing.T) {
	for caller, want := range map[Caller]int64{
		{}:                        1000,
		{Key: "site"}:             800,
		{Key: "site", Token: "a"}: 500,
	} {
		p := NewPool(1000, "1000 streams")
		if got := takeAll(p, caller); got != want {
			t.Errorf("%+v got %d, want %d", caller, got, want)
		}
		if detail := p.TryTake(caller, 1).Detail; strings.Contains(detail, "its share") != (want < 1000) {
			t.Errorf("%+v is told: %s", caller, detail)
		}
		p.Release(caller, want)
		if p.free != 1000 || len(p.held)+len(p.heldByTokens) > 0 {
			t.Errorf("%+v left the pool as %+v", caller, p)
		}
	}
}

func TestTheTokensOfOneKeyShareAKeysShare(t *testing.T) {
	p := NewPool(1000, "")
	var total int64
	for i := range 50 {
		total += takeAll(p, Caller{Key: "site", Token: fmt.Sprint(i)})
	}
	if total != 800 {
		t.Errorf("they got %d", total)
	}
	if got := takeAll(p, Caller{Key: "site"}); got != 160 {
		t.Errorf("the key itself then got %d", got)
	}
}

func TestAGreedyCallerLeavesRoomInABusyPool(t *testing.T) {
	p := NewPool(1000, "")
	for i := range 900 {
		if problem := p.TryTake(Caller{Key: fmt.Sprint("tenant", i)}, 1); problem != nil {
			t.Fatal(problem)
		}
	}
	if greedy, next := takeAll(p, Caller{Key: "greedy"}), takeAll(p, Caller{Key: "ops"}); greedy != 80 || next != 16 {
		t.Errorf("the greedy caller got %d, and the next one %d", greedy, next)
	}
}

func TestCallersThatWaitTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(1, "")
		takeAll(p, Caller{})
		served := make(chan string, 4)
		for _, key := range []string{"greedy", "greedy", "greedy", "ops"} {
			go func() {
				if p.Take(t.Context(), Caller{Key: key}, 1) == nil {
					served <- key
					p.Release(Caller{Key: key}, 1)
				}
			}()
			synctest.Wait()
		}
		p.Release(Caller{}, 1)
		order := []string{<-served, <-served, <-served, <-served}
		if !slices.Equal(order, []string{"greedy", "ops", "greedy", "greedy"}) {
			t.Errorf("they were served in the order %v", order)
		}
	})
}

func TestASmallRequestWaitsBehindALargeOneUntilThatGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(10, "")
		start := time.Now()
		if problem := p.TryTake(Caller{}, 5); problem != nil {
			t.Fatal(problem)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			if p.Take(ctx, Caller{}, 10) == nil {
				t.Error("the large request got more than is free")
			}
		}()
		synctest.Wait()
		if problem := p.Take(t.Context(), Caller{}, 1); problem != nil || time.Since(start) != time.Second {
			t.Errorf("the small request got %v after %v", problem, time.Since(start))
		}
		synctest.Wait()
		if p.free != 4 || len(p.queues) > 0 {
			t.Errorf("the pool is left as %+v", p)
		}
	})
}
