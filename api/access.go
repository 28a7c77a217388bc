package api

import (
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

type role = declared.Role

const (
	anyone = declared.Anyone
	read   = declared.Read
	spend  = declared.Spend
	admin  = declared.Admin
)

func forbidden(have role, what string, need role) *ledger.Problem {
	return ledger.Refuse(ledger.Forbidden, "%s needs the role %s, and this API key has %s", what, need, have)
}

// authorize sets the call's role, and checks it against the route's.
func (s *Server) authorize(c *call) *ledger.Problem {
	if s.config.Keys == nil {
		c.role = admin
		return nil
	}
	if c.route.Role == anyone {
		return nil
	}
	credentials, problem := c.header("Authorization")
	if problem != nil {
		return problem
	}
	scheme, secret, _ := strings.Cut(credentials, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ledger.Refuse(ledger.Unauthorized, "an API key is required, as the header Authorization: Bearer SECRET")
	}
	switch c.role = s.config.Keys.roleOf(strings.TrimSpace(secret)); {
	case c.role == anyone:
		return ledger.Refuse(ledger.Unauthorized, "the API key is not one that this service knows")
	case c.role < c.route.Role:
		return forbidden(c.role, c.route.Method+" "+c.route.Path, c.route.Role)
	default:
		return nil
	}
}
