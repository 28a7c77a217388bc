package model_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/persist"
)

func TestTheEventsOfLowFundsAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	seen := playWith(t, 6, onRealStores, func(g *game) {
		w := &watchedGame{game: g, watches: map[string]*model.Watch{}}
		w.begin()
		for range stepsPerGame {
			w.step()
		}
		w.compareEvents()
	})
	if len(seen) == 0 || t.Failed() || *games != 0 {
		return
	}
	for _, outcome := range []string{
		"low by debit", "low by hold", "low by lapse", "low by reminder", "an episode's second event",
		"a top-up that lifts", "a top-up that is too small",
	} {
		if seen[outcome] == 0 {
			t.Errorf("no game reached %s", outcome)
		}
	}
}

// watchedGame is a game whose funded accounts have low_available. It makes one move at a time, and has
// the jobs run whenever the clock has moved, so that the model knows when each account is judged.
type watchedGame struct {
	*game
	watched []string
	watches map[string]*model.Watch
}

func (g *watchedGame) begin() {
	for _, id := range g.ids {
		if account, _ := g.model.Account(id); account.Kind == "" {
			g.watched = append(g.watched, id)
			g.watches[id] = &model.Watch{}
		}
	}
	g.judgeAll()
	for _, id := range g.watched {
		g.setThreshold(id)
	}
}

func (g *watchedGame) judgeAll() {
	for id, watch := range g.watches {
		watch.Step(&g.model, id)
	}
}

func (g *watchedGame) step() {
	switch roll := g.roll(100); {
	case roll < 64:
		g.single(g.operation())
	case roll < 74:
		g.topUp(pick(g.game, g.watched...))
	case roll < 78:
		g.patch()
	case roll < 81:
		g.setThreshold(pick(g.game, g.watched...))
	case roll < 83:
		g.flush()
	default:
		g.passTime()
	}
	g.judgeAll()
}

// setThreshold puts it near what the account has, so that the account crosses it often. Now and then it clears it.
func (g *watchedGame) setThreshold(id string) {
	account, _ := g.model.Account(id)
	threshold := min(account.Balance-account.Held, 10_000) + g.between(-40, 20)
	cooldown := pick(g.game, time.Second, 10*time.Minute, 10*time.Minute, 6*time.Hour, 0)
	var setting any
	if cooldown > 0 {
		setting = map[string]any{"amount": threshold, "cooldown": cooldown.String()}
	}
	change := model.Op{Type: "patch low_available " + text(setting), Account: id}
	reply := g.service.Patch(id, "low_available", setting)
	g.judge(change, g.model.Change(id, "low_available", setting), reply)
	if reply.OK() {
		g.watches[id].Set(threshold, cooldown)
		g.watches[id].Step(&g.model, id)
	}
}

// topUp credits an account under the id of its latest episode, or of an earlier one.
func (g *watchedGame) topUp(id string) {
	_, ids := g.lowEvents(id)
	if len(ids) == 0 {
		return
	}
	episode := max(1, len(ids)-g.roll(4)/3)
	watch := g.watches[id]
	before, _ := g.model.Account(id)
	wasOpen := watch.OpenEpisode() == episode
	g.single(g.note(model.Op{Type: "credit", Account: id, Key: ids[episode-1], Amount: pick[int64](g.game, 1, 150)}))
	if after, _ := g.model.Account(id); after.Version == before.Version {
		return
	}
	watch.Step(&g.model, id)
	g.see("a top-up that lifts", wasOpen && watch.OpenEpisode() == 0)
	g.see("a top-up that is too small", wasOpen && watch.OpenEpisode() != 0)
	watch.ToppedUp(&g.model, episode)
}

func (g *watchedGame) passTime() {
	g.wait()
	g.judgeAll()
	// The job leaves short periods for later, but a void has any account write what time has done to it.
	for _, id := range g.watched {
		g.single(g.note(model.Op{Type: "void", Account: id, Key: g.newKey(), Ref: "never sent"}))
	}
	g.judgeAll()
	g.must(jobs.NewScheduledEntries(g.server.Jobs).Step(g.Context()))
	for id, watch := range g.watches {
		watch.Remind(&g.model, id)
	}
	g.must(jobs.NewClaims(g.server.Jobs).Step(g.Context()))
	for _, hold := range g.overdue(&g.model) {
		g.model.Expire(hold.Account, hold.Key)
		g.judgeAll()
	}
}

// lowEvents returns the events that the service has committed for an account, and the ids of their episodes.
func (g *watchedGame) lowEvents(account string) (events []model.Low, ids []string) {
	type body struct {
		ID, Type, Account string
		Version           int64
		Data              model.Low
	}
	query := g.server.Engine.DB.From(g.Context(), "outbox", "body")
	bodies, err := persist.Collect(query, func(row persist.Row, b *body) error {
		var text []byte
		if err := row.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, b)
	})
	g.must(err)
	slices.SortFunc(bodies, func(a, b body) int { return cmp.Compare(a.Version, b.Version) })
	for _, b := range bodies {
		if b.Account != account || b.Type != "available.low" {
			continue
		}
		if !slices.Contains(ids, b.ID) {
			ids = append(ids, b.ID)
		}
		b.Data.Episode = 1 + slices.Index(ids, b.ID)
		events = append(events, b.Data)
	}
	return events, ids
}

func (g *watchedGame) compareEvents() {
	for _, id := range g.watched {
		got, _ := g.lowEvents(id)
		if want := g.watches[id].Events; !slices.Equal(got, want) {
			g.Fatalf("the events of %s\nmodel:   %v\nservice: %v", id, want, got)
		}
		for i, event := range got {
			g.seen["low by "+event.Cause]++
			g.see("an episode's second event", i > 0 && got[i-1].Episode == event.Episode)
		}
	}
}
