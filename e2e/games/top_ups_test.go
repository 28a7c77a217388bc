package games

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// receiverThatIsDown gives a URL for available.low, so that each episode's event stays in the list of the undelivered.
func receiverThatIsDown(t *testing.T) string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return server.URL + "#types=available.low"
}

// lowEvent is the part of an undelivered event that the games read.
type lowEvent struct {
	ID, Account string
	Version     int64
	Data        struct {
		Cause     string
		Available int64
		Threshold int64 `json:"low_available"`
	}
}

// topUp does what a receiver would once it is back. An account must have at most one event waiting, which
// spending or a lapse has caused, and the credit under that event's id must end it.
func (g *game) topUp() {
	g.Helper()
	waiting := read[page[lowEvent]](g, "/v1/events?limit=1000").Data
	g.readFeed()
	episodes := map[string]string{}
	for _, event := range waiting {
		if earlier, found := episodes[event.Account]; found {
			// Each instance of a game has a receiver of its own.
			if earlier != event.ID {
				g.Fatalf("%s has two episodes under way: %+v", event.Account, waiting)
			}
			continue
		}
		episodes[event.Account] = event.ID
		hasCause := slices.ContainsFunc(g.entries, func(e entry) bool {
			return e.Account == event.Account && e.Type == event.Data.Cause && g.isJudgedAt(e, event.Version)
		})
		if !hasCause || event.Data.Available >= event.Data.Threshold {
			g.Fatalf("nothing in the history caused %+v", event)
		}

		op := operation{kind: "credit", account: event.Account, key: event.ID, body: object{"amount": 10}}
		reply := g.post(op)
		g.record(op, reply)
		if left := read[page[lowEvent]](g, "/v1/events?id="+event.ID).Data; reply.OK() && len(left) > 0 {
			g.Fatalf("after its top-up, %+v is still to be delivered", left)
		}
		g.count("top-up", reply.OK())
	}
}

// isJudgedAt reports whether an entry is at a version, or only the service's own entries follow it up to there.
func (g *game) isJudgedAt(first entry, version int64) bool {
	return first.Version <= version && !slices.ContainsFunc(g.entries, func(e entry) bool {
		return e.Account == first.Account && e.Version > first.Version && e.Version <= version && !isOwn(e.Key)
	})
}
