package api

import (
	"strings"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/httpserver"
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

func roleTooLow(has declared.Role, what string, needs declared.Role) *ledger.Problem {
	return ledger.Refuse(ledger.Forbidden, "%s needs the role %s, and this API key has %s", what, needs, has)
}

// authorize sets the call's caller, and holds it to the route's role and scope.
func (s *Server) authorize(c *call) *ledger.Problem {
	if s.config.Keys == nil {
		c.caller = access.Unrestricted
		return nil
	}
	route := c.route
	if route.Role == anyone {
		return nil
	}
	if problem := s.authenticate(c); problem != nil {
		return problem
	}
	c.ctx = access.With(c.ctx, c.caller)
	c.exchange.Identify(c.shareholder())
	switch {
	case c.caller.Token() && c.exchange.IsWrite():
		return ledger.Refuse(ledger.Forbidden, "a token only reads")
	case !mayCall(c.caller, route):
		return roleTooLow(c.caller.Role, route.Method+" "+route.Path, route.Role)
	case route.Scope == declared.Whole && !c.view().seesAll():
		return ledger.Refuse(ledger.Forbidden,
			"%s %s is about all accounts, so it needs an API key with no accounts=", route.Method, route.Path)
	case c.account != "":
		return c.within(c.account)
	default:
		return nil
	}
}

// shareholder names the caller to the pools of which it may take only its share.
func (c *call) shareholder() httpserver.Caller {
	return httpserver.Caller{Key: c.caller.Name, Token: c.caller.TokenAccounts}
}

// mayCall reports whether the caller's role, or its allow=, lets it call a route.
func mayCall(caller *access.Principal, r *route) bool {
	switch {
	case r.Operation != nil:
		return caller.Sends(r.Operation)
	case r.Path == "/v1/batch" && len(caller.Allow) > 0:
		return true // A batch is checked operation by operation.
	default:
		return caller.Role >= r.Role
	}
}

// authenticate sets the call's caller from its API key or its token.
func (s *Server) authenticate(c *call) *ledger.Problem {
	credentials, problem := c.header("Authorization")
	if problem != nil {
		return problem
	}
	scheme, secret, _ := strings.Cut(credentials, " ")
	if strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(secret)
		caller := s.config.Keys.Find(secret)
		if caller == nil {
			return s.acceptToken(c, secret)
		}
		// No page of another origin gets to read what a key can.
		delete(c.w.Header(), allowOriginHeader)
		c.caller = caller
		return nil
	}
	// A browser's EventSource can send no header, so a stream takes a token in its query.
	if credentials == "" && c.route.Endless {
		if token := c.r.URL.Query().Get(tokenParameter.Name); token != "" {
			return s.acceptToken(c, token)
		}
	}
	return ledger.Refuse(ledger.Unauthorized, "an API key is required, as the header Authorization: Bearer SECRET")
}

func (s *Server) acceptToken(c *call, token string) *ledger.Problem {
	caller, err := s.config.Keys.Open(token)
	if err != nil {
		return ledger.Refuse(ledger.Unauthorized, "%v", err)
	}
	c.caller = caller
	// The CORS middleware has set this header if it knows the page's origin.
	if hasOtherOrigin(c.r) && c.w.Header()[allowOriginHeader] == nil {
		return ledger.Refuse(ledger.Forbidden,
			"a page of %.100q may not use a token; --cors-origins names those that may", c.r.Header.Get("Origin"))
	}
	return nil
}

// maySend holds a valid operation to the caller's role, options and scope.
func (c *call) maySend(op *ledger.Operation) *ledger.Problem {
	declaration := op.Type.Declaration()
	switch {
	case !c.caller.Sends(declaration):
		return roleTooLow(c.caller.Role, declaration.WithArticle(), declaration.Role)
	case op.NamesReceivers() && !c.caller.Sends(ledger.Transfer.Declaration()):
		what := declaration.WithArticle() + " with to or legs is also a transfer, and so"
		return roleTooLow(c.caller.Role, what, ledger.Transfer.Declaration().Role)
	case op.Force && !c.caller.MayForce:
		return ledger.Refuse(ledger.Forbidden,
			"force needs an API key with allow=force, or with the role admin and no deny=force")
	default:
		return allWithin(c, operationFields, op)
	}
}
