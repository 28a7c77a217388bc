// Package access says who a caller is, and what it may do: API keys, their
// scopes, and the tokens that they make.
package access

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// Principal is a caller. It never changes.
type Principal struct {
	// Name is that of the caller's API key, and empty on a service with no keys.
	Name  string
	Role  declared.Role
	Scope Scope
	// Allow lists the operations that it may send though its role is too low.
	Allow []ledger.Type
	// MayForce says that its operations may have force, which passes funds and caps.
	MayForce bool
	// Expires is when the caller's token ends. It is zero for an API key.
	Expires time.Time
	// TokenAccounts is the patterns that the caller's token names. It is empty for an API key.
	TokenAccounts string

	key *key
}

var (
	// Unrestricted is the caller of a service with no keys, and the service itself.
	Unrestricted = &Principal{Role: declared.Admin, Scope: Everything, MayForce: true}
	// Nobody is a caller that has shown no key.
	Nobody = &Principal{}
)

// Token reports whether the caller has a token, which only reads and sees no metadata or actor.
func (p *Principal) Token() bool { return !p.Expires.IsZero() }

// Sends reports whether the caller may send operations of a type.
func (p *Principal) Sends(o *declared.Operation) bool {
	return p.Role >= o.Role || slices.Contains(p.Allow, ledger.Type(o.Type))
}

// During returns a context that also ends when the caller's key is removed or
// changed, or its token expires.
func (p *Principal) During(ctx context.Context) (context.Context, context.CancelFunc) {
	var cancel context.CancelFunc
	if p.Token() {
		ctx, cancel = context.WithDeadline(ctx, p.Expires)
	} else {
		ctx, cancel = context.WithCancel(ctx)
	}
	if p.key == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(p.key.inForce, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

type contextKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, p *Principal) context.Context {
	return context.WithValue(ctx, contextKey{}, p)
}

// From returns the caller of a request, or else Unrestricted.
func From(ctx context.Context) *Principal {
	if p, ok := ctx.Value(contextKey{}).(*Principal); ok {
		return p
	}
	return Unrestricted
}
