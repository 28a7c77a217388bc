// Package access says who a caller is, and what it may do.
package access

import (
	"context"

	"github.com/hotledger/hotledger/internal/declared"
)

// Principal is a caller.
type Principal struct {
	// Name is that of the caller's API key, and empty on a service with no keys.
	Name string
	Role declared.Role
}

// Unrestricted is the caller of a service with no keys, and the service itself.
var Unrestricted = &Principal{Role: declared.Admin}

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
