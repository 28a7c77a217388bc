package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/hotledger/hotledger/internal/files"
)

type matchCommand struct {
	Account string `required:"" placeholder:"ID" help:"The account that the statement is about."`
	rangeFlags
	JSON      bool   `help:"Print one JSON object, with amounts in minor units."`
	DateOrder string `enum:"auto,dmy,mdy" default:"auto" help:"How to read 03/04/2026, where the file leaves it unclear: dmy or mdy."`
	inputFlags
	remoteFlags
}

func (*matchCommand) Help() string {
	return `A statement has the columns key, amount (negative for money out) and optionally date. Entries within the range must be in it; its rows may match entries of any time.

    hotledger match march.csv --account acme --from 2026-03-01 --to 2026-04-01`
}

func (c *matchCommand) Run(ctx context.Context) error {
	return c.read(ctx, func(source io.ReadSeeker) error { return c.match(ctx, source) })
}

func (c *matchCommand) match(ctx context.Context, source io.ReadSeeker) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	account, within, err := c.resolve(ctx, service, c.Account)
	if err != nil {
		return err
	}
	bar := newRowBar("matching")
	options := c.options(c.MinorUnits, bar)
	if c.DateOrder != "auto" {
		options.DateOrder = files.DateOrder(c.DateOrder)
	}
	report := matchReport{out: bufio.NewWriter(os.Stdout), json: c.JSON, scale: account.Scale}
	if c.MinorUnits {
		report.scale = 0
	}
	count, err := files.Match(ctx, service, account, within, source, options, func(d files.Difference) {
		if !report.started {
			bar.clear()
		}
		report.add(d)
	})
	bar.clear()
	if err == nil {
		err = report.finish(count)
	}
	if err == nil && count.Differences > 0 {
		return errDifferences
	}
	return err
}

// matchReport prints differences as they come, since there may be millions.
type matchReport struct {
	out     *bufio.Writer
	json    bool
	scale   int
	started bool
}

const matchReportStart = `{"findings":[`

func (r *matchReport) add(d files.Difference) {
	before := ","
	if !r.started {
		before, r.started = matchReportStart, true
	}
	if r.json {
		finding, _ := json.Marshal(d)
		fmt.Fprintf(r.out, "%s\n%s", before, finding)
	} else {
		fmt.Fprintln(r.out, d.Describe(r.scale))
	}
}

func (r *matchReport) finish(count files.Matched) error {
	if !r.json {
		fmt.Fprintf(r.out, "%d matched, %d different\n", count.Matched, count.Differences)
		return r.out.Flush()
	}
	if !r.started {
		fmt.Fprint(r.out, matchReportStart)
	}
	fmt.Fprintf(r.out, "],\"matched\":%d,\"differences\":%d}\n", count.Matched, count.Differences)
	return r.out.Flush()
}
