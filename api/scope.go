package api

import (
	"encoding/base64"
	"strings"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// On a route whose Scope is byHandler, the handler must enforce the caller's scope.
// It calls within for each account that the request names, and leaves all other
// accounts out of a list. The ledger finds the same scope in access.From(ctx).

// within refuses an account outside the caller's scope, whether or not it exists.
func (c *call) within(id string) *ledger.Problem {
	if c.caller.Scope.Has(id) {
		return nil
	}
	return ledger.Refuse(ledger.Forbidden, "account %q is outside the scope of this API key or token", id).On(id)
}

// allWithin is within for every field of a request that is declared as an id.
func allWithin[T any](c *call, fields *declared.Struct[T], request *T) *ledger.Problem {
	if c.caller.Scope.Whole() {
		return nil
	}
	for _, id := range fields.IDs(request) {
		if problem := c.within(id); problem != nil {
			return problem
		}
	}
	return nil
}

type accountPage = ledger.Page[ledger.Account]

// accountLister gives a page of the accounts whose ids start with a prefix.
type accountLister func(prefix string, paging ledger.Paging) (accountPage, error)

// listWithin gives a page of those in the caller's scope. It lists each span of
// the scope in turn, so its cost does not grow with other people's accounts, and
// its cursor names none of them.
func (c *call) listWithin(prefix string, paging ledger.Paging, list accountLister) (page accountPage, err error) {
	if c.caller.Scope.Whole() {
		return list(prefix, paging)
	}
	// A cursor names the span to go on with, and then the place within that span.
	encoded, after, hasBoth := strings.Cut(paging.After, ".")
	first, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || paging.After != "" && !hasBoth {
		return page, ledger.Invalid(`after must be the "next" of an earlier page of this list`)
	}
	for _, span := range c.caller.Scope.Under(prefix) {
		part := ledger.Paging{Limit: paging.Limit - len(page.Data)}
		switch {
		case span.Prefix < string(first):
			continue
		case part.Limit == 0:
			page.Next = spanCursor(span, "")
			return page, nil
		case span.Exact:
			part.Limit = 1
		case span.Prefix == string(first):
			part.After = after
		}
		found, err := list(span.Prefix, part)
		if err != nil {
			return page, err
		}
		for _, account := range found.Data {
			if !span.Exact || account.ID == span.Prefix {
				page.Data = append(page.Data, account)
			}
		}
		if found.Next != nil && !span.Exact {
			page.Next = spanCursor(span, *found.Next)
			return page, nil
		}
	}
	return page, nil
}

func spanCursor(span access.Span, after string) *string {
	return new(base64.RawURLEncoding.EncodeToString([]byte(span.Prefix)) + "." + after)
}
