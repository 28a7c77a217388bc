package api

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// The handler of a route whose Scope is byHandler calls within for an account
// that the request names, and leaves out of a list what c.caller.Scope does not
// have. The ledger finds the same scope in access.From(ctx).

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

// screen keeps from the caller the figures of an account outside its scope, such
// as an ancestor that refused. It lists what is kept, so that a new figure is not.
func (c *call) screen(p *ledger.Problem) *ledger.Problem {
	if p.Account == "" || p.Code == ledger.Forbidden || c.caller.Scope.Has(p.Account) {
		return p
	}
	screened := ledger.Refuse(p.Code, "account %q, which is outside the scope of this API key, refused it", p.Account)
	screened.Account, screened.Period, screened.RetryAt, screened.Index = p.Account, p.Period, p.RetryAt, p.Index
	return screened
}

// screenGrants takes out of a reply what its operations did to the grants of ancestors outside
// the caller's scope. It works on the text, so that it holds for every reply that has entries.
func (c *call) screenGrants(body []byte) []byte {
	if c.caller.Scope.Whole() {
		return body
	}
	// In a string its quotes would be escaped, so this is always a member. It is never an object's first.
	const member = `,"grants":[`
	var kept []byte
	for at := bytes.Index(body, []byte(member)); at >= 0; at = bytes.Index(body, []byte(member)) {
		var parts []ledger.GrantPart
		list := jsontext.NewDecoder(bytes.NewBuffer(body[at+len(member)-1:]))
		if json.UnmarshalDecode(list, &parts) != nil {
			return nil
		}
		kept, body = append(kept, body[:at]...), body[at+len(member)-1+int(list.InputOffset()):]
		parts = slices.DeleteFunc(parts, func(p ledger.GrantPart) bool { return p.Account != "" && !c.caller.Scope.Has(p.Account) })
		if len(parts) > 0 {
			kept = appendGrants(kept, parts)
		}
	}
	if kept == nil {
		return body
	}
	return append(kept, body...)
}

// screenStatus leaves a caller with a scope the service's health and its own
// traffic. Incidents and the texts of errors may name any account.
func (c *call) screenStatus(all ledger.Status) ledger.Status {
	if c.caller.Scope.Whole() && !c.caller.Token() {
		return all
	}
	status := ledger.Status{Writable: all.Writable, Ack: all.Ack, Role: all.Role, LagMS: all.LagMS, Instances: all.Instances}
	status.Stores.Redis = ledger.Store{Kind: all.Stores.Redis.Kind, OK: all.Stores.Redis.OK}
	status.Stores.Database = ledger.Store{Kind: all.Stores.Database.Kind, OK: all.Stores.Database.OK}
	for _, p := range all.Partitions {
		status.Partitions = append(status.Partitions, ledger.PartitionStatus{Partition: p.Partition, Writable: p.Writable, Generation: p.Generation, LagMS: p.LagMS})
	}
	for _, busy := range all.Traffic.Busiest {
		if c.caller.Scope.Has(busy.Account) {
			status.Traffic.Busiest = append(status.Traffic.Busiest, busy)
			status.Traffic.OperationsPerSecond += busy.OperationsPerSecond
		}
	}
	return status
}

// accountLister gives a page of the accounts whose ids start with a prefix.
type accountLister func(prefix string, paging ledger.Paging) (ledger.Page[ledger.Account], error)

// listWithin gives a page of those in the caller's scope. It lists each span of
// the scope in turn, so its cost does not grow with other people's accounts, and
// its cursor names none of them.
func (c *call) listWithin(prefix string, paging ledger.Paging, list accountLister) (page ledger.Page[ledger.Account], err error) {
	if c.caller.Scope.Whole() {
		return list(prefix, paging)
	}
	encoded, after, whole := strings.Cut(paging.After, ".")
	first, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || paging.After != "" && !whole {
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
