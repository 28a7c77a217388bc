package games

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// reports holds replies by their paths.
type reports map[string]string

// readReports reads every report of a range that ends now, and all that the accounts have now.
func (g *game) readReports(from, to time.Time) reports {
	paths := []string{"/v1/accounts?limit=1000"}
	for _, a := range g.accounts {
		for _, list := range []string{"", "/grants", "/holds", "/items"} {
			paths = append(paths, accountPath(a.id)+list)
		}
	}
	for _, e := range g.entries {
		callers := slices.Contains(operationKinds, e.Type) && !strings.HasPrefix(e.Key, "§")
		if callers && !e.Copy && !e.At.Before(from) {
			paths = append(paths, accountPath(e.Account)+"/operations?key="+url.QueryEscape(e.Key))
		}
	}
	// The close of a period waits until its end is over a second ago.
	all := g.readPastReports(from, to.Add(-time.Minute))
	maps.Copy(all, g.readPaths(paths))
	return all
}

// readPastReports reads every report of a range.
func (g *game) readPastReports(from, to time.Time) reports {
	between := "from=" + timeText(from) + "&to=" + timeText(to)
	paths := []string{"/v1/balances?limit=1000&" + between, "/v1/balances?limit=1000&prefix=ann~&" + between}
	subjects := []string{"prefix=", "prefix=ann~"}
	for _, a := range g.accounts {
		path := accountPath(a.id)
		subjects = append(subjects, "account="+a.id)
		paths = append(paths, path+"/entries?limit=1000&"+between, path+"/entries?limit=1000&order=desc&"+between)
		// A summary begins with the whole of its first day, which in some zones starts before the range.
		paths = append(paths, path+"/summary?period=day&from="+timeText(from.Add(day))+"&to="+timeText(to))
		for _, at := range []time.Time{from, from.Add(time.Hour), from.Add(to.Sub(from) / 2), to} {
			paths = append(paths, path+"?at="+timeText(at), path+"/grants?at="+timeText(at))
		}
	}
	for _, subject := range subjects {
		for _, grouping := range []string{"account", "type", "grant", "metadata.model", "grant.metadata.model,metadata.region"} {
			paths = append(paths, "/v1/usage?period=week&"+between+"&"+subject+"&group_by="+grouping)
		}
	}
	return g.readPaths(paths)
}

// cursors finds what a reply may change without changing its figures.
var cursors = regexp.MustCompile(`"next":"[^"]*"`)

func (g *game) readPaths(paths []string) reports {
	all := reports{}
	for _, path := range paths {
		reply := g.call(http.MethodGet, path, "", nil)
		// A 404 is a fair answer about the time before an account was opened. A 400 would compare nothing.
		if !reply.OK() && reply.Status != http.StatusNotFound {
			g.Errorf("%s: %v", path, reply)
		}
		all[path] = cursors.ReplaceAllString(reply.String(), "")
	}
	return all
}

// compareReports reads the reports again after a command, which must have changed none.
func (g *game) compareReports(command string, before reports) {
	g.Helper()
	paths := slices.Sorted(maps.Keys(before))
	after := g.readPaths(paths)
	for _, path := range paths {
		if was, is := before[path], after[path]; was != is {
			from := max(0, firstDifference(was, is)-200)
			g.Errorf("%s has changed %s\nbefore: %.500s\nafter:  %.500s", command, path, was[from:], is[from:])
		}
	}
}

func firstDifference(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
