package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar is a progress bar on standard error. It is nil, and does nothing,
// unless that is a terminal.
type progressBar struct{ *progressbar.ProgressBar }

func newProgressBar(title string) *progressBar {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return &progressBar{progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(title),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
	)}
}

func (b *progressBar) show(done, total int64) {
	if b == nil || total == 0 {
		return
	}
	if b.GetMax64() != total {
		b.ChangeMax64(total)
	}
	// A live account grows while it is read.
	_ = b.Set64(min(done, total))
}

// clear makes room for a line of text. The bar's own Clear misses a bar that
// was full at its first step.
func (b *progressBar) clear() {
	if b != nil {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
