package api

import (
	"maps"
	"slices"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

// view takes out of a reply what its caller may not see. Its methods return
// copies, since the ledger may have given the same maps and slices to others.
type view struct {
	// scope has the accounts whose figures and grants the caller may see.
	scope access.Scope
	// token hides metadata, and the names of API keys.
	token bool
}

func (c *call) view() view { return view{scope: c.caller.Scope, token: c.caller.Token()} }

func (v view) seesAll() bool { return v.scope.Whole() && !v.token }

// of returns what the caller may see of any reply. A new type of reply that can
// have metadata, an actor or grants needs a case here, and a test fails without one.
func (v view) of(reply any) any {
	if v.seesAll() {
		return reply
	}
	switch reply := reply.(type) {
	case *ledger.Account:
		return v.account(*reply)
	case *ledger.Result:
		return v.result(*reply)
	case *ledger.OperationState:
		shown := *reply
		shown.Operation = v.result(reply.Operation)
		shown.Entries = mapped(reply.Entries, v.entry)
		return shown
	case ledger.Status:
		return v.status(reply)
	case ledger.Page[ledger.Account]:
		reply.Data = mapped(reply.Data, v.account)
		return reply
	case ledger.Page[ledger.Grant]:
		reply.Data = mapped(reply.Data, v.grant)
		return reply
	case ledger.Page[ledger.Entry]:
		reply.Data = mapped(reply.Data, v.entry)
		return reply
	case ledger.FeedPage:
		reply.Data = mapped(reply.Data, v.entry)
		return reply
	default:
		return reply
	}
}

func mapped[T any](items []T, change func(T) T) []T {
	changed := make([]T, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func (v view) account(account ledger.Account) ledger.Account {
	if v.token {
		account.Metadata = nil
	}
	return account
}

func (v view) grant(grant ledger.Grant) ledger.Grant {
	if v.token {
		grant.Metadata = nil
	}
	return grant
}

func (v view) result(result ledger.Result) ledger.Result {
	parts := v.grantParts(result.Grants)
	if len(parts) < len(result.Grants) {
		// It may be about the grants that are left out.
		result.LapsedAbove = 0
	}
	result.Grants = parts
	if v.token {
		result.Metadata = nil
	}
	return result
}

func (v view) entry(entry ledger.Entry) ledger.Entry {
	entry.Grants = v.grantParts(entry.Grants)
	if v.token {
		entry.Actor = ""
		entry.Metadata = nil
		entry.Changes = maps.Clone(entry.Changes)
		delete(entry.Changes, "metadata")
	}
	return entry
}

// grantParts leaves out what an operation did to the grants of ancestors outside the scope.
func (v view) grantParts(parts []ledger.GrantPart) []ledger.GrantPart {
	outside := func(part ledger.GrantPart) bool { return part.Account != "" && !v.scope.Has(part.Account) }
	if !slices.ContainsFunc(parts, outside) {
		return parts
	}
	return slices.DeleteFunc(slices.Clone(parts), outside)
}

// problem hides the figures of an account outside the scope, such as an ancestor
// that refused. It copies the fields that may be shown, so a new figure stays hidden.
func (v view) problem(p *ledger.Problem) *ledger.Problem {
	if p.Account != "" && p.Code != ledger.Forbidden && !v.scope.Has(p.Account) {
		shown := ledger.Refuse(p.Code, "account %q, which is outside the scope of this API key, refused it", p.Account)
		shown.Account = p.Account
		shown.Period = p.Period
		shown.RetryAt = p.RetryAt
		shown.Index = p.Index
		return shown
	}
	if p.Operation != nil {
		shown := *p
		shown.Operation = new(v.result(*p.Operation))
		return &shown
	}
	return p
}

// status leaves the service's health, and the traffic of the caller's own accounts.
// Incidents and the texts of errors are left out, as they may name any account.
func (v view) status(all ledger.Status) ledger.Status {
	shown := ledger.Status{
		Writable:   all.Writable,
		Ack:        all.Ack,
		Role:       all.Role,
		Caller:     all.Caller,
		Operations: all.Operations,
		Scoped:     true,
		LagMS:      all.LagMS,
		Instances:  all.Instances,
		Stores: ledger.Stores{
			Redis:    ledger.Store{Kind: all.Stores.Redis.Kind, OK: all.Stores.Redis.OK},
			Database: ledger.Store{Kind: all.Stores.Database.Kind, OK: all.Stores.Database.OK},
		},
	}
	for _, p := range all.Partitions {
		shown.Partitions = append(shown.Partitions, ledger.PartitionStatus{
			Partition:  p.Partition,
			Writable:   p.Writable,
			Generation: p.Generation,
			LagMS:      p.LagMS,
		})
	}
	for _, busy := range all.Traffic.Busiest {
		if v.scope.Has(busy.Account) {
			shown.Traffic.Busiest = append(shown.Traffic.Busiest, busy)
			shown.Traffic.OperationsPerSecond += busy.OperationsPerSecond
		}
	}
	return shown
}
