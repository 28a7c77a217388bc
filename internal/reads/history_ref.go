package reads

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
)

// pagesSearched bounds the work of one call. No index leads from a ref to its entries, since it would slow every write.
const pagesSearched = 20

// entriesAbout returns the entries with the query's ref in the next stretch of history.
func (r *Reader) entriesAbout(ctx context.Context, q ledger.HistoryQuery) (found ledger.Page[ledger.Entry], err error) {
	all := q
	all.Ref, all.Limit = "", ledger.MaxPage
	for range pagesSearched {
		page, err := r.Entries(ctx, all)
		if err != nil {
			return found, err
		}
		for i := range page.Data {
			if page.Data[i].Ref != q.Ref {
				continue
			}
			if found.Data = append(found.Data, page.Data[i]); len(found.Data) == q.Limit {
				// A page that ends at this entry has its bookmark.
				all.Limit = i + 1
				page, err = r.Entries(ctx, all)
				found.Next = page.Next
				return found, err
			}
		}
		if found.Next = page.Next; page.Next == nil {
			break
		}
		all.After = *page.Next
	}
	return found, nil
}
