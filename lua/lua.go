// Package lua holds the scripts that run in Redis, and with them every money rule.
package lua

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed *.lua
var files embed.FS

// The scripts. Each is described at the top of the file that has its name.
var (
	Read    = link("head", "read")
	Records = link("records")
	Rights  = link("rights")
	Inspect = link("head", "inspect")
	Trim    = link("head", "trim")
	Reset   = link("head", "reset")
	Seal    = link("head", "seal")
)

// Apply is the script that decides. columns names an entry's details, in their stored order.
func Apply(columns []string) string {
	return withVerbs(columns, "claims?", "items?", "holds?", "rules_money", "rules_accounts?", "rules_holds?",
		"rules_transfers?", "rules_grants?", "merged?", "store", "apply")
}

// Outlook is the script that says what accounts can spend, with the verbs that Apply refuses by.
func Outlook(columns []string) string { return withVerbs(columns, "outlook") }

func withVerbs(columns []string, names ...string) string {
	return `local COLUMNS = { "` + strings.Join(columns, `", "`) + "\" }\n" +
		link(append([]string{"lazy", "head", "shards?", "rows", "source", "draft", "schedule?", "pacing?", "caps?",
			"verbs", "alerts?", "parts?", "debts?", "grants?", "allowance?", "upkeep?"}, names...)...)
}

// link joins files into one script, since Redis has no require. What each file
// returns is known to the others by the file's name; the last one replies.
// A name that ends in ? runs only in the calls that use it.
func link(names ...string) string {
	var script strings.Builder
	fmt.Fprintf(&script, "local %s\n", strings.ReplaceAll(strings.Join(names, ", "), "?", ""))
	for _, name := range names {
		name, lazy := strings.CutSuffix(name, "?")
		text, err := files.ReadFile(name + ".lua")
		if err != nil {
			panic(err)
		}
		form := "%s = (function()\n%send)()\n"
		if lazy {
			form = "%s = lazy(function()\n%send)\n"
		}
		fmt.Fprintf(&script, form, name, text)
	}
	return script.String() + "return " + names[len(names)-1]
}
