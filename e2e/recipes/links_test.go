package recipes

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link    = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// GitHub drops these from a heading to make its anchor.
	dropped = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, name string) string { return fenced.ReplaceAllString(page(t, name), "") }

// anchors lists the anchors of a page's headings.
func anchors(t *testing.T, name string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(prose(t, name), -1) {
		kept := dropped.ReplaceAllString(strings.ToLower(title[1]), "")
		all = append(all, strings.ReplaceAll(kept, " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhereAndTheReadmeToEveryPage(t *testing.T) {
	found, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(found) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	pages := []string{"README.md", "CONTRIBUTING.md"}
	for _, file := range found {
		name := "docs/" + filepath.Base(file)
		pages = append(pages, name)
		if !strings.Contains(page(t, "README.md"), "("+name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
	for _, name := range pages {
		for _, match := range link.FindAllStringSubmatch(prose(t, name), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := os.Stat("../../" + target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, match[1])
			}
		}
	}
}
