package api

import (
	"strings"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const (
	anyone = declared.Anyone
	read   = declared.Read
	spend  = declared.Spend
	admin  = declared.Admin
)

// Keys are the API keys that a server accepts.
type Keys = access.Keys

// ReadKeys reads the file of API keys that docs/access.md describes.
func ReadKeys(path string) (*Keys, error) { return access.ReadKeys(path) }

func forbidden(have declared.Role, what string, need declared.Role) *ledger.Problem {
	return ledger.Refuse(ledger.Forbidden, "%s needs the role %s, and this API key has %s", what, need, have)
}

// authorize sets the call's caller, and holds it to the route's role and scope.
func (s *Server) authorize(c *call) *ledger.Problem {
	if s.config.Keys == nil {
		c.caller = access.Unrestricted
		return nil
	}
	if c.route.Role == anyone {
		return nil
	}
	if problem := s.authenticate(c); problem != nil {
		return problem
	}
	c.ctx = access.With(c.ctx, c.caller)
	switch r := c.route; {
	case c.caller.Token() && c.changes():
		return ledger.Refuse(ledger.Forbidden, "a token only reads")
	case !reaches(c.caller, r):
		return forbidden(c.caller.Role, r.Method+" "+r.Path, r.Role)
	case r.Scope == declared.Whole && (c.caller.Token() || !c.caller.Scope.Whole()):
		return ledger.Refuse(ledger.Forbidden, "%s %s is about all accounts, so it needs an API key with no accounts=", r.Method, r.Path)
	case c.account != "":
		return c.within(c.account)
	default:
		return nil
	}
}

// reaches reports whether the caller's role, or its allow=, lets it call a route.
func reaches(caller *access.Principal, r *route) bool {
	if r.Operation != nil {
		return caller.Sends(r.Operation)
	}
	// A batch is checked operation by operation.
	return caller.Role >= r.Role || r.Path == "/v1/batch" && len(caller.Allow) > 0
}

func (s *Server) authenticate(c *call) *ledger.Problem {
	credentials, problem := c.header("Authorization")
	if problem != nil {
		return problem
	}
	scheme, secret, _ := strings.Cut(credentials, " ")
	secret = strings.TrimSpace(secret)
	if strings.EqualFold(scheme, "Bearer") {
		if caller := s.config.Keys.Find(secret); caller != nil {
			// No page of another origin gets to read what a key can.
			delete(c.w.Header(), allowOriginHeader)
			c.caller = caller
			return nil
		}
	} else if secret = c.r.URL.Query().Get(tokenParameter.Name); credentials != "" || secret == "" || !c.route.Endless {
		// A browser's EventSource can send no header, so a stream takes a token in its query.
		return ledger.Refuse(ledger.Unauthorized, "an API key is required, as the header Authorization: Bearer SECRET")
	}
	caller, err := s.config.Keys.Open(secret)
	if err != nil {
		return ledger.Refuse(ledger.Unauthorized, "%v", err)
	}
	c.caller = caller
	if otherOrigin(c.r) && c.w.Header()[allowOriginHeader] == nil {
		return ledger.Refuse(ledger.Forbidden, "a page of %.100q may not use a token; --cors-origins names those that may", c.r.Header.Get("Origin"))
	}
	return nil
}

// maySend holds an operation that has passed its Check to the caller's limits.
func (c *call) maySend(op *ledger.Operation) *ledger.Problem {
	switch o := op.Type.Declaration(); {
	case !c.caller.Sends(o):
		return forbidden(c.caller.Role, o.WithArticle(), o.Role)
	case op.Force && !c.caller.MayForce:
		return ledger.Refuse(ledger.Forbidden, "force needs an API key with allow=force, or with the role admin and no deny=force")
	default:
		return allWithin(c, operationFields, op)
	}
}
