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

// score is one figure of each build.
type score struct {
	what string
	// figures has the release's, if it ran, and then this tree's.
	figures []float64
	target
	// series, if set, has the rounds of each build, whose CPU is printed beside the figure.
	series []series
}

// scoreOf takes the median of each build's rounds.
func scoreOf(what string, all []series, figure func(sample) float64, goal target) score {
	s := score{what: what, target: goal}
	for _, rounds := range all {
		s.figures = append(s.figures, rounds.median(figure))
	}
	return s
}

func (s score) compared() bool  { return len(s.figures) > 1 }
func (s score) latest() float64 { return s.figures[len(s.figures)-1] }
func (s score) ratio() float64  { return s.latest() / s.figures[0] }

// judge says whether the score meets a floor or an aim.
func (s score) judge(bound float64) string {
	if bound == 0 || !s.absolute && !s.compared() {
		return ""
	}
	value, unit := s.ratio(), "×"
	if s.absolute {
		value, unit = s.latest(), ""
	}
	met := value >= bound
	if s.less {
		met = value <= bound
	}
	return english.Sprintf("%v%s %s", bound, unit, metOrMissed(met))
}

// cells gives the columns of the scorecard that are the score's own.
func (s score) cells() []string {
	var before, ratio, cpuBefore, cpuNow string
	if s.compared() {
		before = figure(s.figures[0])
		ratio = english.Sprintf("%.2f×", s.ratio())
	}
	if len(s.series) > 1 {
		cpuBefore = s.series[0].cpu()
	}
	if len(s.series) > 0 {
		cpuNow = s.series[len(s.series)-1].cpu()
	}
	return []string{s.what, before, figure(s.latest()), ratio, s.judge(s.floor), s.judge(s.aim), cpuBefore, cpuNow}
}

// scorecard gathers the scores of BenchmarkRelease.
type scorecard struct{ lines []string }

// run makes a sub-benchmark of one row, which may give several scores.
func (c *scorecard) run(b *testing.B, name string, measure func(b *testing.B) []score) {
	b.Run(name, func(b *testing.B) {
		begin(b)
		first := len(c.lines)
		_, row, _ := strings.Cut(b.Name(), "/")
		hostShare := watchHost()
		for _, s := range measure(b) {
			line := english.Sprintf("%s|%s|%.1f%%", row, strings.Join(s.cells(), "|"), hostShare())
			c.lines = append(c.lines, line)
		}
		c.print(first)
	})
}

// print prints the lines from the given one on.
func (c *scorecard) print(first int) {
	t := newTable("row||" + against + "|this tree|ratio|floor|aim|µs before|µs now|host took")
	for _, line := range c.lines[first:] {
		t.row("%s", line)
	}
	t.print()
	say("µs: the CPU of the service, Redis and Postgres for each operation")
}

func figure(value float64) string {
	if value < 100 {
		return english.Sprintf("%.2f", value)
	}
	return english.Sprintf("%.0f", value)
}

func (s series) cpu() string {
	return english.Sprintf("%.1f, %.1f, %.1f", s.median(serviceCPU), s.median(redisCPU), s.median(postgresCPU))
}

func TestScoresAreJudgedInTheirOwnDirection(t *testing.T) {
	for want, s := range map[string]score{
		"2× met":      {figures: []float64{10, 20}, target: target{floor: 2}},
		"3× MISSED":   {figures: []float64{10, 20}, target: target{floor: 3}},
		"0.7× met":    {figures: []float64{10, 5}, target: target{floor: 0.7, less: true}},
		"1.5× MISSED": {figures: []float64{10, 20}, target: target{floor: 1.5, less: true}},
		"60 MISSED":   {figures: []float64{400, 61}, target: target{floor: 60, less: true, absolute: true}},
		"75 met":      {figures: []float64{80}, target: target{floor: 75, absolute: true}},
		"":            {figures: []float64{80}, target: target{floor: 1}},
	} {
		if got := s.judge(s.floor); got != want {
			t.Errorf("%+v is judged %q, want %q", s, got, want)
		}
	}
}
