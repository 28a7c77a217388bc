package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/files"
)

type matchCommand struct {
	Account string `required:"" placeholder:"ID" help:"The account that the statement is about."`
	rangeFlags
	By            []string `default:"key" env:"-" help:"What pairs a row with an entry: key, code or metadata.NAME; amount; or one of those and then amount, as in key,amount."`
	Within        string   `placeholder:"3d" env:"-" help:"With --by amount, how many days a row's date may lie from its entry's."`
	IgnoreClosing bool     `help:"Do not check the file's closing balance."`
	jsonFlags
	statementFlags
	remoteFlags
}

func (*matchCommand) Help() string {
	return `The statement is camt.053, MT940, OFX or CSV; "hotledger statement" shows how it is read. Entries within the range must be in it; its rows may match entries of any time.

    hotledger match march.xml --account acme --from 2026-03-01 --to 2026-04-01
    hotledger match card.csv --account acme --by amount --within 3d`
}

// pairing reads --by and --within.
func (c *matchCommand) pairing() (options files.MatchOptions, err error) {
	references := c.By
	if last := len(c.By) - 1; last >= 0 && c.By[last] == "amount" {
		references, options.ByAmount = c.By[:last], true
	}
	options.By = strings.Join(references, ",")
	name, inMetadata := strings.CutPrefix(options.By, "metadata.")
	known := options.By == "key" || options.By == "code" || inMetadata && name != ""
	if len(references) > 1 || !known && (options.By != "" || !options.ByAmount) {
		return options, fmt.Errorf("--by %q is not key, code, metadata.NAME or amount, or one of the first three and then amount", strings.Join(c.By, ","))
	}
	if c.Within != "" && !options.ByAmount {
		return options, errors.New("--within needs --by amount")
	}
	options.Days, err = readDays(cmp.Or(c.Within, "3d"))
	return options, err
}

func readDays(text string) (int64, error) {
	const day, most = 24 * time.Hour, 366
	days, err := strconv.ParseInt(strings.TrimSuffix(text, "d"), 10, 64)
	if length, notLength := time.ParseDuration(text); notLength == nil && length%day == 0 {
		days, err = int64(length/day), nil
	}
	if err != nil || days < 0 || days > most {
		return 0, fmt.Errorf("--within %q is not a number of whole days from 0d to %dd", text, most)
	}
	return days, nil
}

func (c *matchCommand) Run(ctx context.Context) error {
	return c.read(ctx, func(source io.ReadSeeker) error { return c.match(ctx, source) })
}

func (c *matchCommand) match(ctx context.Context, source io.ReadSeeker) error {
	options, err := c.pairing()
	if err != nil {
		return err
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	account, within, err := c.resolve(ctx, service, c.Account)
	if err != nil {
		return err
	}
	bar := newRowBar("matching")
	options.StatementOptions, options.Range, options.IgnoreClosing = c.statementOptions(c.MinorUnits, bar), within, c.IgnoreClosing
	report := matchReport{out: bufio.NewWriter(os.Stdout), json: c.JSON, scale: c.shown(account.Scale)}
	count, err := files.Match(ctx, service, account, source, options, func(d files.Difference) {
		if !report.started {
			bar.clear()
		}
		report.add(d)
	})
	bar.clear()
	if err == nil {
		err = report.finish(count)
	}
	if err == nil && (count.Differences > 0 || count.Closing != nil && count.Closing.Disagrees()) {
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
		if count.Closing != nil {
			fmt.Fprintln(r.out, count.Closing.Describe(r.scale))
		}
		fmt.Fprintf(r.out, "%d matched, %d different%s%s\n", count.Matched, count.Differences,
			ifAny(count.OtherCurrency, "skipped in another currency"), ifAny(count.LeftOut, leftOut))
		return r.out.Flush()
	}
	if !r.started {
		fmt.Fprint(r.out, matchReportStart)
	}
	counts, _ := json.Marshal(count)
	fmt.Fprintf(r.out, "],%s\n", counts[1:])
	return r.out.Flush()
}
