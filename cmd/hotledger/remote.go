package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/files"
	"github.com/hotledger/hotledger/ledger"
)

// serviceFlags are those of the commands that call a running service.
type serviceFlags struct {
	URL    string `default:"http://127.0.0.1:8080" help:"Address of the service."`
	APIKey string `name:"api-key" placeholder:"SECRET" help:"Secret of an API key, if the service needs one."`
}

// remoteFlags are those of the commands that also read or print amounts.
type remoteFlags struct {
	serviceFlags
	unitFlags
}

type unitFlags struct {
	MinorUnits bool `help:"Amounts are integers of minor units: 1250, not 12.50."`
}

// shown gives the scale at which to print amounts.
func (f *unitFlags) shown(scale int) int {
	if f.MinorUnits {
		return 0
	}
	return scale
}

func (f *serviceFlags) client() (*client.Client, error) {
	// A row that is reported as imported must not be lost, whatever the service's default.
	return client.New(f.URL, client.Config{APIKey: f.APIKey, Ack: ledger.AckDatabase})
}

// open reads the account that a command is about, whose scale its amounts have.
func (f *serviceFlags) open(ctx context.Context, id string) (*client.Client, *ledger.Account, error) {
	service, err := f.client()
	if err != nil {
		return nil, nil, err
	}
	account, err := service.Account(ctx, id)
	return service, account, err
}

// rangeFlags select part of an account's history.
type rangeFlags struct {
	From string `placeholder:"TIME" help:"Start of the range: an RFC 3339 time, or a date in the account's time zone."`
	To   string `placeholder:"TIME" help:"End of the range, which is not included."`
}

// resolve reads the account, whose time zone says when a date begins.
func (f *rangeFlags) resolve(ctx context.Context, c *client.Client, id string) (*ledger.Account, files.Range, error) {
	account, err := c.Account(ctx, id)
	if err != nil {
		return nil, files.Range{}, err
	}
	within, err := f.in(account.Location())
	return account, within, err
}

func (f *rangeFlags) in(zone *time.Location) (within files.Range, err error) {
	if within.From, err = readRangeEnd("--from", f.From, zone); err != nil {
		return within, err
	}
	if within.To, err = readRangeEnd("--to", f.To, zone); err != nil {
		return within, err
	}
	if f.To != "" && !within.From.Before(within.To) {
		return within, fmt.Errorf("--to %s must be later than --from %s; the range does not include its end", f.To, f.From)
	}
	return within, nil
}

func readRangeEnd(flag, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	// Noon exists on every date, which midnight does not.
	noon, err := time.ParseInLocation(time.DateTime, text+" 12:00:00", zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s %q is not a date such as 2026-03-04 or a time such as 2026-03-04T09:30:00Z", flag, text)
	}
	start, _ := ledger.Day.Window(noon, zone)
	return start, nil
}

// inputFlags name a file and say how to read it.
type inputFlags struct {
	File      string `arg:"" help:"The file, or - for standard input."`
	Decimal   string `enum:"auto,point,comma" default:"auto" help:"The decimal mark, where the file leaves it unclear: point or comma."`
	DateOrder string `enum:"auto,dmy,mdy" default:"auto" help:"How to read 03/04/2026, where the file leaves it unclear: dmy or mdy."`
	Encoding  string `default:"utf-8" help:"Encoding of a file with no byte-order mark, such as windows-1252 or gb18030."`
}

func (f *inputFlags) options(minorUnits bool, bar *rowBar) files.Options {
	return files.Options{
		MinorUnits: minorUnits,
		Decimal:    map[string]byte{"point": '.', "comma": ','}[f.Decimal],
		DateOrder:  map[string]files.DateOrder{"dmy": files.DayFirst, "mdy": files.MonthFirst}[f.DateOrder],
		Encoding:   f.Encoding,
		Progress:   bar.show,
		Note: func(note string) {
			bar.clear()
			warn(note)
		},
	}
}

// read gives use a file that it can go through twice, which a pipe must be copied for.
func (f *inputFlags) read(ctx context.Context, use func(io.ReadSeeker) error) error {
	source := os.Stdin
	if f.File != "-" {
		var err error
		if source, err = os.Open(f.File); err != nil {
			return err
		}
		defer source.Close()
	}
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
		return use(source)
	}
	copied, err := os.CreateTemp("", "hotledger-input-")
	if err != nil {
		return err
	}
	defer os.Remove(copied.Name())
	defer copied.Close()
	// A read of standard input cannot be cancelled, so an interrupt leaves it behind.
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(copied, struct{ io.Reader }{source})
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
		return use(copied)
	}
}

// rowBar is a progress bar on standard error. It is nil, and does nothing,
// unless that is a terminal.
type rowBar struct{ *progressbar.ProgressBar }

func newRowBar(title string) *rowBar {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return &rowBar{progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(title),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
	)}
}

func (b *rowBar) show(done, total int64) {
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
func (b *rowBar) clear() {
	if b != nil {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
