package sdk

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

const documentedURL = "http://127.0.0.1:8080"

var samplePages = []string{"docs/sdks.md", "sdk/typescript/README.md", "sdk/python/README.md"}

// blocks gives the fenced blocks of a page whose language matches a pattern.
func blocks(page, language string) (found []string) {
	for _, block := range regexp.MustCompile("(?ms)^```(?:"+language+")\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, block[1])
	}
	return found
}

// printed finds what a sample says that it prints, in comments such as "// prints 9750".
var printed = regexp.MustCompile(`(?m)(?://|#) prints (.*)$`)

// playSamples joins the blocks of one language on each page into a program, and has it run against a new service.
func playSamples(t *testing.T, language string, run func(program string) (output string)) {
	played := 0
	for _, path := range samplePages {
		program := strings.Join(blocks(string(testbed.MustGet(os.ReadFile(inCheckout(path)))), language), "\n")
		if program == "" {
			continue
		}
		played++
		want := ""
		for _, line := range printed.FindAllStringSubmatch(program, -1) {
			want += line[1] + "\n"
		}
		server := testbed.Serve(t)
		// Another spelling of the address would reach whatever runs on that port.
		if strings.Contains(strings.ReplaceAll(program, documentedURL, ""), ":8080") {
			t.Fatalf("%s: write the address as %s", path, documentedURL)
		}
		if got := run(strings.ReplaceAll(program, documentedURL, server.URL)); got != want || want == "" {
			t.Errorf("the %s of %s printed\n%s\nbut says that it prints\n%s", language, path, got, want)
		}
	}
	if played == 0 {
		t.Errorf("there is no sample in %s", language)
	}
}

func TestTheGoSample(t *testing.T) {
	t.Parallel()
	playSamples(t, "go", func(program string) string {
		dir := t.TempDir()
		write(t, dir, "main.go", program)
		return run(t, inCheckout(""), "go", "run", dir+"/main.go")
	})
}

// tsc checks a file strictly, and writes its JavaScript beside it.
func tsc(t *testing.T, dir, file string) {
	t.Helper()
	run(
		t,
		dir,
		nodeTool("tsc"),
		"--strict",
		"--module",
		"nodenext",
		"--target",
		"es2022",
		"--skipDefaultLibCheck",
		"--pretty",
		file,
	)
}

func typeScriptSamples(t *testing.T, node, project string) {
	playSamples(t, "ts", func(program string) string {
		write(t, project, "sample.ts", program)
		tsc(t, project, "sample.ts")
		return run(t, project, node, "sample.js")
	})
}

func pythonSamples(t *testing.T, python, project string) {
	playSamples(t, "python", func(program string) string {
		write(t, project, "sample.py", program)
		return run(t, project, python, "sample.py")
	})
}
