// Package lua holds the scripts that run in Redis, and with them every money rule.
// Each script is described at the top of the file that has its name.
package lua

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed *.lua
var files embed.FS

// Constants gives the Lua text that stands for each name in capitals, such as BALANCE or MAX_GRANTS.
// So the places in a row and the limits are declared once, in Go, and cost a script nothing to look up.
type Constants map[string]string

// rules are the files that the scripts apply and preview are built from. One whose name ends in "?"
// runs only in the calls that use it.
var rules = []string{
	"lazy", "head", "call", "refuse", "rows", "calendar?", "draft", "accounts", "entries", "spending",
	"keys", "claims?", "scheduled?", "watchers?", "alerts?", "schedule?", "pacing?", "caps?",
	"parts?", "shares?", "grants?", "returns?", "debts?", "allowance?",
	"restrictions?", "activations?", "cycle?", "cuts?",
}

// Script returns the source of the script that has a name.
func Script(name string, constants Constants) string {
	var names []string
	switch name {
	case "apply":
		names = append(names, rules...)
		names = append(names, "items?", "holds?", "rules_money?", "rules_grants?", "rules_holds?")
		names = append(names, "legs?", "refunds?", "reversals?")
		names = append(names, "rules_transfers?", "plans?", "rules_accounts?", "decide?", "store")
	case "preview":
		names = append(names, rules...)
	case "records", "rights":
	default:
		names = append(names, "head")
	}
	return constants.fillIn(link(append(names, name)))
}

// link joins files into one script, since Redis has no require. What each file returns is known to the
// others by the file's name, and the last one replies.
//
// The lazy files are the branches of one function, so that a call makes no closure for those it does not run.
func link(names []string) string {
	var branches, steps strings.Builder
	for _, name := range names {
		name, isLazy := strings.CutSuffix(name, "?")
		text, err := files.ReadFile(name + ".lua")
		if err != nil {
			panic(err)
		}
		if isLazy {
			fmt.Fprintf(&branches, "if file == %q then\n%send\n", name, text)
			fmt.Fprintf(&steps, "%s = lazy(run_file, %q)\n", name, name)
		} else {
			fmt.Fprintf(&steps, "%s = (function()\n%send)()\n", name, text)
		}
	}
	const form = "local %s\nlocal function run_file(file)\n%send\n%sreturn %s"
	allNames := strings.ReplaceAll(strings.Join(names, ", "), "?", "")
	return fmt.Sprintf(form, allNames, &branches, &steps, names[len(names)-1])
}

// token finds comments, strings and names in capitals.
var token = regexp.MustCompile(`--.*|"(?:[^"\\]|\\.)*"|'[^']*'|\b[A-Z][A-Z_]+\b`)

// fillIn replaces each name in capitals by its value, and drops the comments.
func (c Constants) fillIn(script string) string {
	return token.ReplaceAllStringFunc(script, func(text string) string {
		value, isConstant := c[text]
		switch {
		case isConstant:
			return value
		case strings.HasPrefix(text, "--"):
			return ""
		case text[0] == '"', text[0] == '\'', text == "KEYS", text == "ARGV":
			return text
		default:
			panic("the scripts use " + text + ", which Go does not declare")
		}
	})
}
