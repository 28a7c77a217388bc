package games

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// liveAccount is the part of an account's reply that the games read.
type liveAccount struct {
	ID, Status string
	Balance    int64
	Posting    *struct {
		Mode          string
		PostedVersion int64 `json:"posted_version"`
	}
}

func (g *game) liveAccounts() []liveAccount {
	return read[page[liveAccount]](g, "/v1/accounts?limit=1000").Data
}

// awaitJobs lets a day pass, in which every posting falls due, and waits until the jobs have done that day's work.
func (g *game) awaitJobs() {
	g.Helper()
	g.wait(25 * time.Hour)
	var pending string
	defer func() {
		if pending != "" {
			g.Log("the jobs have yet to " + pending)
		}
	}()
	testbed.Eventually(g, "the background jobs", func() bool {
		pending = g.pendingWork()
		return pending == ""
	})
}

// pendingWork names something that a job has yet to do by now, if there is anything.
func (g *game) pendingWork() string {
	accounts := g.liveAccounts()
	g.readFeed()
	for _, a := range accounts {
		isSplit := g.account(a.ID).shards > 1
		if a.Posting != nil && (isSplit && g.jobsFindWork() || !isSplit && g.awaitsPosting(a)) {
			return "post the entries of " + a.ID
		}
		type hold struct {
			ExpiresAt time.Time `json:"expires_at"`
		}
		for _, open := range read[page[hold]](g, accountPath(a.ID)+"/holds?limit=1000").Data {
			if !open.ExpiresAt.After(g.now()) {
				return "expire a hold of " + a.ID
			}
		}
	}
	var inTransit int64
	for _, e := range g.entries {
		switch {
		case e.Copy, slices.Contains(fundingTypes, e.Type):
		case slices.Contains(spendingTypes, e.Type):
			inTransit -= e.Delta - e.oneSided()
		default:
			inTransit -= e.Delta
		}
	}
	if inTransit != 0 {
		return fmt.Sprintf("deliver %d that has left one account and reached no other", inTransit)
	}
	return ""
}

// jobsFindWork runs the jobs once more, and reports whether they wrote anything. The posting of a
// split account may wait for money, so its entries alone do not say whether one is to come.
func (g *game) jobsFindWork() bool {
	before := len(g.entries)
	err := g.server.Jobs.WriteDue(g.Context(), g.now().UnixMilli())
	g.readFeed()
	return err != nil || len(g.entries) > before
}

// awaitsPosting reports whether an account has moved money over a day ago that it has yet to post.
func (g *game) awaitsPosting(a liveAccount) bool {
	var net int64
	var movedThen, movedSince bool
	for _, e := range g.entries {
		ownPosting := strings.HasPrefix(e.Key, "§posting/"+a.ID+"/")
		switch {
		case e.Account != a.ID || e.Version <= a.Posting.PostedVersion || e.Delta == 0 || ownPosting:
		case e.At.Before(g.now().Add(-day)):
			movedThen = true
			net += e.Delta
		default:
			movedSince = true
		}
	}
	// A summary whose net is zero waits to go with the money that has moved since.
	deferred := a.Posting.Mode == "summary" && net == 0 && movedSince
	return movedThen && !deferred
}
