package measure

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

// bar is a heading for those below it if it has no value.
type bar struct {
	label string
	value float64
	ours  bool
}

// The chart paints its own background, since a page's theme need not be the
// one that the browser reports to an image.
const chartStyle = `<style>
svg { font: 14px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif }
.page { fill: #fff; stroke: #d1d9e0 } text { fill: #1f2328 } .note { fill: #59636e; font-size: 12px }
.bar { fill: #8c959f } .bar.ours { fill: #d9480f } .heading, .title { font-weight: 600 } .title { font-size: 17px }
@media (prefers-color-scheme: dark) {
  .page { fill: #0d1117; stroke: #3d444d } text { fill: #f0f6fc } .note { fill: #9198a1 }
  .bar { fill: #6e7681 } .bar.ours { fill: #ff8a4c }
}
</style>
`

// chart draws the bars from zero, on one linear scale.
func chart(caption string, bars []bar) []byte {
	const (
		title                      = "Operations a second, each committed to Postgres before its reply"
		width, left, longest, step = 860, 230, 540, 28
		top                        = 76
	)
	most := 0.0
	for _, b := range bars {
		most = max(most, b.value)
	}
	height := top + step*len(bars) + 14
	var svg bytes.Buffer
	fmt.Fprintf(
		&svg,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n",
		width,
		height,
	)
	fmt.Fprintf(&svg, "<title>%s</title>\n%s", title, chartStyle)
	fmt.Fprintf(&svg, `<rect class="page" x="0.5" y="0.5" width="%d" height="%d" rx="8"/>`+"\n", width-1, height-1)
	fmt.Fprintf(&svg, `<text class="title" x="22" y="34">%s</text>`+"\n", title)
	fmt.Fprintf(&svg, `<text class="note" x="22" y="54">%s</text>`+"\n", html.EscapeString(caption))
	for i, b := range bars {
		y, length, class := top+step*i, longest*b.value/most, "theirs"
		label := html.EscapeString(b.label)
		if b.value == 0 {
			fmt.Fprintf(&svg, `<text class="heading" x="22" y="%d">%s</text>`+"\n", y+19, label)
			continue
		}
		if b.ours {
			class = "ours"
		}
		const rectangle = `<rect class="bar %s" x="%d" y="%d" width="%.1f" height="22" rx="2"/>`
		figure := english.Sprintf("%.0f", b.value)
		fmt.Fprintf(&svg, `<text class="%s" x="38" y="%d">%s</text>`, class, y+16, label)
		fmt.Fprintf(&svg, rectangle, class, left, y, length)
		fmt.Fprintf(&svg, `<text class="%s" x="%.1f" y="%d">%s</text>`+"\n", class, left+length+8, y+16, figure)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func TestChartDrawsBarsToScale(t *testing.T) {
	var drawn struct {
		Rects []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"rect"`
		Texts []string `xml:"text"`
	}
	testbed.Must(t, xml.Unmarshal(chart("caption", []bar{{"a < b", 3000, false}, {"c", 12000, true}}), &drawn))
	if len(drawn.Rects) != 3 || drawn.Rects[2].Width != 4*drawn.Rects[1].Width {
		t.Errorf("the rectangles are %v", drawn.Rects)
	}
	if got := fmt.Sprintf("%q", drawn.Texts[2:]); got != `["a < b" "3,000" "c" "12,000"]` {
		t.Errorf("the labels are %s", got)
	}
}
