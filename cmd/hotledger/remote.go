package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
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

// rangeIn reads the range, in which a date begins at midnight of the given zone.
func (f *rangeFlags) rangeIn(zone *time.Location) (from, to time.Time, err error) {
	from, fromErr := readRangeEnd("--from", f.From, zone)
	to, toErr := readRangeEnd("--to", f.To, zone)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return from, to, err
	}
	if f.To != "" && !from.Before(to) {
		err = fmt.Errorf("--to %s must be later than --from %s; the range does not include its end", f.To, f.From)
	}
	return from, to, err
}

func readRangeEnd(flag, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	start, err := sheet.StartOfDay(text, zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s %q is not a date such as 2026-03-04 "+
			"or a time such as 2026-03-04T09:30:00Z", flag, text)
	}
	return start, nil
}
