package measure

import (
	"strings"
	"testing"
)

// target is what a figure must reach (the floor) and should reach (the aim).
type target struct {
	floor, aim float64
	// less says that a smaller figure is better.
	less bool
	// absolute holds this tree's figure to the target, in place of its ratio to the release's.
	absolute bool
}

// score is one figure of the release and of this tree.
type score struct {
	what            string
	release, latest float64
	target
	// cpu is that of this tree's processes, where the figure comes from a load.
	cpu string
}

func (s score) judge(bound float64) string {
	value, unit := s.latest/s.release, "×"
	if s.absolute {
		value, unit = s.latest, ""
	}
	if bound == 0 {
		return ""
	}
	return english.Sprintf("%v%s %s", bound, unit, metOrMissed(value == bound || (value < bound) == s.less))
}

// scorecard gathers the scores of BenchmarkRelease.
type scorecard struct{ lines []string }

// run makes a sub-benchmark of one row, which may give several scores.
func (c *scorecard) run(b *testing.B, name string, measure func(b *testing.B) []score) {
	b.Run(name, func(b *testing.B) {
		begin(b)
		hostShare, first := watchHost(), len(c.lines)
		_, row, _ := strings.Cut(b.Name(), "/")
		for _, s := range measure(b) {
			c.lines = append(c.lines, english.Sprintf("%s|%s|%s|%s|%.2f×|%s|%s|%s|%.1f%%", row, s.what,
				figure(s.release), figure(s.latest), s.latest/s.release, s.judge(s.floor), s.judge(s.aim), s.cpu, hostShare()))
		}
		printScores(c.lines[first:])
	})
}

func figure(value float64) string {
	if value < 100 {
		return english.Sprintf("%.2f", value)
	}
	return english.Sprintf("%.0f", value)
}

func printScores(lines []string) {
	t := newTable("row||" + against + "|this tree|ratio|floor|aim|µs in service, Redis, Postgres, generator|host took")
	for _, line := range lines {
		t.row("%s", line)
	}
	t.print()
}

func (s series) cpu() string {
	return english.Sprintf("%.1f, %.1f, %.1f, %.1f",
		s.median(func(s sample) float64 { return s.serviceCPU }), s.median(func(s sample) float64 { return s.redisCPU }),
		s.median(func(s sample) float64 { return s.postgresCPU }), s.median(func(s sample) float64 { return s.generatorCPU }))
}

func TestScoresAreJudgedInTheirOwnDirection(t *testing.T) {
	for want, s := range map[string]score{
		"2× met":      {release: 10, latest: 20, target: target{floor: 2}},
		"3× MISSED":   {release: 10, latest: 20, target: target{floor: 3}},
		"0.7× met":    {release: 10, latest: 5, target: target{floor: 0.7, less: true}},
		"1.5× MISSED": {release: 10, latest: 20, target: target{floor: 1.5, less: true}},
		"60 MISSED":   {release: 400, latest: 61, target: target{floor: 60, less: true, absolute: true}},
		"75 met":      {release: 62, latest: 80, target: target{floor: 75, absolute: true}},
	} {
		if got := s.judge(s.floor); got != want {
			t.Errorf("%+v is judged %q, want %q", s, got, want)
		}
	}
}
