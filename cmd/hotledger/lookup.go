package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/files"
	"github.com/hotledger/hotledger/ledger"
)

type lookupCommand struct {
	accountFlags
	Key   string `arg:"" help:"The operation's key."`
	Brief bool   `help:"Leave out what was refunded or captured, which reads the account's entries since the operation."`
}

func (*lookupCommand) Help() string { return "    hotledger lookup acme invoice-17" }

func (c *lookupCommand) Run(ctx context.Context) error {
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	result, err := service.Operation(ctx, c.Account, c.Key)
	if err != nil {
		return reportRefusal(err)
	}
	scale := c.shown(account.Scale)
	if c.Brief {
		return c.show(result, scale)
	}
	bar := newRowBar("reading")
	after, err := files.AftermathOf(ctx, service, account, result, bar.show)
	if bar.clear(); err != nil {
		return fmt.Errorf("reading what followed the operation, which --brief leaves out: %w", err)
	}
	if c.JSON {
		return c.show(struct {
			*ledger.Result
			files.Aftermath
		}{result, after}, scale)
	}

	lines := files.Describe(result, scale)
	if result.Type == ledger.Hold {
		lines = append(lines, [2]string{"captured", files.FormatAmount(after.Captured, scale)})
	}
	if result.Type == ledger.Debit || result.Type == ledger.Capture || result.Type == ledger.Renewal || after.Refunded != 0 {
		lines = append(lines, [2]string{"refunded", files.FormatAmount(after.Refunded, scale)})
	}
	if err := printFields(lines); err != nil || len(after.Entries) == 0 {
		return err
	}
	fmt.Println()
	out := newTable("version", "at", "type", "amount", "key", "ref")
	for _, e := range after.Entries {
		err := out.add(strconv.FormatInt(e.Version, 10), e.At.UTC().Format(time.RFC3339), string(e.Type), files.FormatAmount(e.Amount, scale), e.Key, e.Ref)
		if err != nil {
			return err
		}
	}
	return out.flush()
}
