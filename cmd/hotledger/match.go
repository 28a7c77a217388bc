package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/tools/match"
)

type matchCommand struct {
	Account string `required:"" placeholder:"ID" help:"The account that the statement is about."`
	rangeFlags
	By            []string `default:"key" env:"-" help:"What pairs a row with an entry: key, code or metadata.NAME; amount; or one of those and then amount, as in key,amount."`
	Within        string   `placeholder:"3d" env:"-" help:"With --by amount, how many days a row's date may lie from its entry's."`
	Margin        string   `default:"14d" env:"-" help:"How many days outside the statement's dates the entry of a reference may lie."`
	IgnoreClosing bool     `help:"Do not check the file's closing balance."`
	jsonFlags
	statementFlags
	remoteFlags
}

func (*matchCommand) Help() string {
	return `The statement is camt.053, MT940, OFX or CSV; "hotledger statement" shows how it is read.
Entries within the range must be in it; its rows may also match entries a little outside it.

    hotledger match march.xml --account acme --from 2026-03-01 --to 2026-04-01
    hotledger match card.csv --account acme --by amount --within 3d`
}

// pairing reads --by and --within.
func (c *matchCommand) pairing() (match.Options, error) {
	var options match.Options
	references := c.By
	if len(references) > 0 && references[len(references)-1] == "amount" {
		options.ByAmount = true
		references = references[:len(references)-1]
	}
	options.By = strings.Join(references, ",")
	name, inMetadata := strings.CutPrefix(options.By, "metadata.")
	byReference := options.By == "key" || options.By == "code" || inMetadata && name != ""
	byAmountAlone := options.By == "" && options.ByAmount
	if len(references) > 1 || !byReference && !byAmountAlone {
		return options, fmt.Errorf("--by %q is not key, code, metadata.NAME or amount, "+
			"or one of the first three and then amount", strings.Join(c.By, ","))
	}
	if c.Within != "" && !options.ByAmount {
		return options, errors.New("--within needs --by amount")
	}
	var withinErr, marginErr error
	options.Days, withinErr = readDays("--within", cmp.Or(c.Within, "3d"))
	options.Margin, marginErr = readDays("--margin", c.Margin)
	return options, cmp.Or(withinErr, marginErr)
}

// readDays takes "3", "3d", or a duration of whole days such as "72h".
func readDays(flag, text string) (int64, error) {
	const day, most = 24 * time.Hour, 366
	days, err := strconv.ParseInt(strings.TrimSuffix(text, "d"), 10, 64)
	length, lengthErr := time.ParseDuration(text)
	if lengthErr == nil && length%day == 0 {
		days, err = int64(length/day), nil
	}
	if err != nil || days < 0 || days > most {
		return 0, fmt.Errorf("%s %q is not a number of whole days from 0d to %dd", flag, text, most)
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
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return err
	}
	options.From, options.To, err = c.rangeIn(account.Location())
	if err != nil {
		return err
	}
	bar := newProgressBar("matching")
	options.Statement = c.statementOptions(c.MinorUnits, bar)
	options.IgnoreClosing = c.IgnoreClosing
	report := match.NewTextReport(os.Stdout, c.shown(account.Scale))
	if c.JSON {
		report = match.NewJSONReport(os.Stdout)
	}

	// The differences come only after all the reading, so the bar is not drawn again.
	clearBar := sync.OnceFunc(bar.clear)
	summary, err := match.Run(ctx, service, account, source, options, func(d match.Difference) {
		clearBar()
		report.Add(d)
	})
	clearBar()
	if err != nil {
		return err
	}
	if err := report.Finish(summary); err != nil {
		return err
	}
	if !summary.Agrees() {
		return errDifferences
	}
	return nil
}
