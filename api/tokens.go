package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

func (s *Server) createToken(c *call) error {
	var asked ledger.NewToken
	if problem := c.readObject(&asked, tokenRequest); problem != nil {
		return problem
	}
	// A token states whole seconds. Rounding up lets it live as long as was asked.
	expires := time.Now().Add(asked.Lifetime() + time.Second - 1).Truncate(time.Second).UTC()
	token, err := c.caller.NewToken(asked.Accounts, expires)
	switch {
	case errors.Is(err, access.ErrPattern):
		return ledger.Invalid("accounts: %v", err)
	case errors.Is(err, access.ErrTooLong):
		return ledger.Invalid("%v", err)
	case errors.Is(err, access.ErrOutOfScope):
		return ledger.Refuse(ledger.Forbidden, "%v", err)
	case errors.Is(err, access.ErrNoKey):
		return ledger.Refuse(ledger.Forbidden, "%v, and this service was started without --api-keys", err)
	case err != nil:
		return err
	}
	c.w.Header()["Cache-Control"] = noStore
	return c.reply(http.StatusCreated, ledger.Token{Token: token, ExpiresAt: expires})
}

var tokenRequest = strictly[ledger.NewToken]()
