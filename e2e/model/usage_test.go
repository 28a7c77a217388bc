package model_test

import (
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// compareUsage wants the sum for each grant, over all the account's usage, to be what is left of that grant.
func (g *game) compareUsage(id string) {
	const longestRange = 400 * 24 * time.Hour
	account, _ := g.model.Account(id)
	sums := map[string]int64{}
	// An operation may be dated 35 days back.
	for from := g.began.AddDate(0, 0, -36); !from.After(g.now()); from = from.Add(longestRange) {
		var page struct {
			Data []struct {
				Group                                              string
				Credited, Carried, Refunded, Spent, Repaid, Lapsed int64
			}
		}
		between := "&from=" + from.Format(time.RFC3339) + "&to=" + from.Add(longestRange).Format(time.RFC3339)
		g.get("/v1/usage?group_by=grant&account="+id+between, &page)
		for _, row := range page.Data {
			sums[row.Group] += row.Credited + row.Carried + row.Refunded - row.Spent - row.Repaid - row.Lapsed
		}
	}

	// A budget's report also has what it drew on its ancestors' grants, and their allowances' names may be its own.
	isOwn := func(grant string) bool {
		gave := func(op model.Op) bool { return op.Account == id && op.Key == grant && op.Type == "credit" }
		return grant != "" && account.Parent == "" || slices.ContainsFunc(g.applied, gave)
	}
	got, want := map[string]int64{}, account.Left()
	for grant, sum := range sums {
		if sum != 0 && isOwn(grant) {
			got[model.Public(grant)] += sum
		}
		if sum < 0 && isOwn(grant) {
			g.Fatalf("usage takes %d more from the grant %s of %s than it had", -sum, grant, id)
		}
	}
	maps.DeleteFunc(want, func(grant string, _ int64) bool { return !isOwn(grant) })
	if !maps.Equal(got, want) {
		g.Fatalf("what is left of the grants of %s\nmodel: %v\nusage: %v", id, want, got)
	}
}
