package sdk

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// document is what the examples need of api/openapi.json.
type document struct {
	Paths map[string]map[string]struct {
		RequestBody json.RawMessage
	}
	Components struct{ Schemas map[string]json.RawMessage }
}

var (
	shellFunction = regexp.MustCompile(`(?m)^(\w+)\(\) *\{(.*)\}`)
	quotedJSON    = regexp.MustCompile(`(?s)'(\{\s*".*?\}|\{\})'(\s|$|\))`)
	// A shell variable stands in a quoted body as '$name' or '"$name"', and always for a text.
	shellValue = regexp.MustCompile(`'"?\$.*?"?'`)
)

// bodyType names the type of a shell command's body, from the last words of its route.
func (d *document) bodyType(command string) string {
	method := "post"
	for _, other := range []string{"PATCH", "PUT"} {
		if strings.Contains(command, other) {
			method = strings.ToLower(other)
		}
	}
	best, length := "", -1
	for route, methods := range d.Paths {
		last := "/" + path.Base(strings.TrimSuffix(route, "/{id}"))
		if strings.HasPrefix(route, "/v1/batch") {
			last = strings.TrimPrefix(route, "/v1")
		}
		named := regexp.MustCompile(`[ /]` + last[1:] + `\b`).MatchString(command)
		if methods[method].RequestBody != nil && named && len(route) > length &&
			(route != "/v1/accounts" || best == "") {
			best, length = route, len(route)
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(`paths[%q][%q]["requestBody"]["content"]["application/json"]`, best, method)
}

// statements gives a line of TypeScript for each JSON block of a page, and for each body that its shell sessions send.
func (d *document) statements(t *testing.T, name, page string) (lines []string) {
	for _, block := range blocks(page, "json") {
		// A block may show only some members of an object.
		if strings.HasPrefix(block, `"`) {
			block = "{" + block + "}"
		}
		if !strings.Contains(block, "…") {
			lines = append(lines, fmt.Sprintf("anySchema(%s); // %s", strings.Join(strings.Fields(block), " "), name))
		}
	}
	functions := map[string]string{}
	for _, function := range shellFunction.FindAllStringSubmatch(page, -1) {
		functions[function[1]] = function[2]
	}
	for _, session := range blocks(page, "console") {
		for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
			step = shellValue.ReplaceAllString(step, "")
			body := quotedJSON.FindStringSubmatchIndex(step)
			// Some steps show what a malformed request gets.
			if body == nil || strings.Contains(step, "invalid_request") {
				continue
			}
			command := step[:body[0]]
			kind := d.bodyType(command + functions[strings.Fields(command)[0]])
			if kind == "" {
				t.Errorf("%s: found no route for: %s", name, step)
			}
			lines = append(
				lines,
				fmt.Sprintf(
					"(%s) satisfies %s; // %s",
					strings.Join(strings.Fields(step[body[2]:body[3]]), " "),
					kind,
					name,
				),
			)
		}
	}
	return lines
}

func TestTheManualsExamplesCompileAgainstDefaultTypes(t *testing.T) {
	t.Parallel()
	needNode(t)
	dir := t.TempDir()
	d := as[document](testbed.MustGet(os.ReadFile(inCheckout("api/openapi.json"))))
	run(t, dir, nodeTool("openapi-typescript"), inCheckout("api/openapi.json"), "--output", "api.d.ts")

	lines := []string{`import type { components, paths } from "./api.js";`}
	for _, name := range slices.Sorted(maps.Keys(d.Components.Schemas)) {
		if name != "Metadata" {
			lines = append(
				lines,
				fmt.Sprintf(`declare function anySchema(example: components["schemas"][%q]): void;`, name),
			)
		}
	}
	lines = append(lines, "// @ts-expect-error: the service would refuse this too.",
		`anySchema({"operations": [{"type": "debit", "account": "acme", "key": "k", "amount": 1, "final": true}]});`,
		`anySchema({"operations": [{"type": "debit", "account": "acme", "key": "k", "amount": 1}]});`)
	preamble := len(lines)
	for _, page := range append(testbed.MustGet(filepath.Glob(inCheckout("docs/*.md"))), inCheckout("README.md")) {
		lines = append(lines, d.statements(t, filepath.Base(page), string(testbed.MustGet(os.ReadFile(page))))...)
	}
	if found := len(lines) - preamble; found < 30 {
		t.Fatalf("found only %d examples", found)
	}
	t.Logf("%d examples", len(lines)-preamble)
	write(t, dir, "examples.ts", strings.Join(lines, "\n"))
	tsc(t, dir, "examples.ts")
}
