package importer

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// maxLocales bounds the memory spent on remembering accounts.
	maxLocales = 50_000
	// concurrentReads bounds the accounts that are read at once.
	concurrentReads = 16
)

// locale is what an account's amounts and times are read in.
type locale struct {
	sheet.Denomination
	zone *time.Location
}

func localeOf(terms *ledger.Terms) locale {
	return locale{
		Denomination: sheet.Denomination{Currency: terms.Currency, Scale: terms.Scale},
		zone:         terms.Location(),
	}
}

// locales is by account. It holds nil for one that does not exist.
type locales map[string]*locale

// fetch reads those of the accounts that are not known yet.
func (known locales) fetch(ctx context.Context, service *client.Client, ids []string) error {
	if len(known) > maxLocales {
		clear(known)
	}
	var unknown []string
	for _, id := range ids {
		if _, ok := known[id]; ok || ledger.CheckID("account", id) != nil {
			continue
		}
		// A cell shares its memory with the whole row, which the map must not keep alive.
		id = strings.Clone(id)
		known[id] = nil
		unknown = append(unknown, id)
	}

	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	for _, id := range unknown {
		group.Go(func() error {
			account, err := service.Account(ctx, id)
			if errors.Is(err, ledger.AccountNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			known[id] = new(localeOf(&account.Terms))
			return nil
		})
	}
	return group.Wait()
}
