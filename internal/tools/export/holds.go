package export

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// HoldsOptions says which holds to list, and how.
type HoldsOptions struct {
	Query ledger.HoldQuery
	// JSON writes an array of the API's objects, and not a table.
	JSON  bool
	Scale int
	Zone  *time.Location
	// Note is told when the table is empty.
	Note func(string)
}

// labelledHold is a hold with the metadata that it was made with.
type labelledHold struct {
	ledger.OpenHold
	Metadata ledger.Metadata `json:"metadata,omitempty"`
}

// Holds lists holds. The charged ones come with their metadata, which says whose they were.
func Holds(ctx context.Context, service *client.Client, to io.Writer, options HoldsOptions) error {
	holds := func(yield func(labelledHold, error) bool) {
		for hold, err := range service.FindHolds(ctx, options.Query) {
			labelled := labelledHold{OpenHold: hold}
			if err == nil && options.Query.Charged {
				labelled.Metadata, err = metadataOf(ctx, service, hold)
			}
			if !yield(labelled, err) {
				return
			}
		}
	}
	if options.JSON {
		return writeJSONArray(to, holds)
	}

	table := sheet.NewTable(to, "account", "key", "remaining", "expires")
	if options.Query.Charged {
		table = sheet.NewTable(to, "account", "key", "charged", "dated", "used", "metadata")
	}
	empty := true
	for hold, err := range holds {
		if err != nil {
			return err
		}
		empty = false
		if err := table.Add(hold.cells(options)...); err != nil {
			return err
		}
	}
	if empty {
		options.Note("no holds found")
	}
	return table.Flush()
}

func metadataOf(ctx context.Context, service *client.Client, hold ledger.OpenHold) (ledger.Metadata, error) {
	made, err := service.Operation(ctx, hold.Account, hold.Key)
	if errors.Is(err, ledger.AlreadyApplied) {
		// Its month has been retired.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return made.Metadata, nil
}

func (h *labelledHold) cells(options HoldsOptions) []string {
	remaining := sheet.FormatAmount(h.Remaining, options.Scale)
	if h.Used == nil {
		return []string{h.Account, h.Key, remaining, h.ExpiresAt.In(options.Zone).Format(time.RFC3339)}
	}
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		labels = append(labels, name+"="+h.Metadata[name])
	}
	// An expiry's charge is dated when the hold was last made or renewed.
	dated := h.At.In(options.Zone).Format(time.RFC3339)
	used := sheet.FormatAmount(*h.Used, options.Scale)
	return []string{h.Account, h.Key, remaining, dated, used, strings.Join(labels, ",")}
}
