package testbed

import (
	"os"
	"testing"
)

func TestAReleaseIsBuiltOnceAndServes(t *testing.T) {
	t.Parallel()
	binary := Release(t, Format1)
	first, err := os.Stat(binary)
	Must(t, err)
	second, err := os.Stat(Release(t, Format1))
	Must(t, err)
	if !os.SameFile(first, second) {
		t.Error("the second call built the release again")
	}
	if ran := ServeBinary(t, binary).cmd.Path; ran != binary {
		t.Errorf("the server runs %s", ran)
	}
}
