package games

import "maps"

// A usageRow is the part of a row of a usage report that adds up.
type usageRow struct {
	Group                                                     string
	Currency                                                  string
	Count, Spent, Refunded, Credited, Lapsed, Repaid, Carried int64
}

// checkUsage wants the report on all accounts, read in short pages, to be the sum of those on the wallets.
func (g *game) checkUsage() {
	g.Helper()
	// What an earlier month has is retired in some games.
	query := "/v1/usage?group_by=grant&from=" + timeText(february) + "&to=" + timeText(february.AddDate(1, 0, 0))
	whole, roots := map[[2]string]usageRow{}, map[[2]string]usageRow{}
	g.addUsage(whole, query+"&prefix=&limit=10")
	for _, a := range g.accounts {
		if a.parent == "" {
			g.addUsage(roots, query+"&account="+a.id)
		}
	}
	if !maps.Equal(whole, roots) {
		g.Fatalf("usage by prefix is\n%v\nbut its roots add up to\n%v", whole, roots)
	}
}

// addUsage adds all the pages of a report to sums by group and currency.
func (g *game) addUsage(sums map[[2]string]usageRow, path string) {
	for after := ""; ; {
		report := read[page[usageRow]](g, path+after)
		for _, row := range report.Data {
			id := [2]string{row.Group, row.Currency}
			sum := sums[id]
			sum.Count += row.Count
			sum.Spent += row.Spent
			sum.Refunded += row.Refunded
			sum.Credited += row.Credited
			sum.Lapsed += row.Lapsed
			sum.Repaid += row.Repaid
			sum.Carried += row.Carried
			sums[id] = sum
			// What one account carries out of an allowance's grant, another may carry into one of that name.
			if sum == (usageRow{}) {
				delete(sums, id)
			}
		}
		if report.Next == "" {
			return
		}
		after = "&after=" + report.Next
	}
}
