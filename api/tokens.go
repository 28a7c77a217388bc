package api

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

func (s *Server) createToken(c *call) error {
	var asked ledger.NewToken
	if problem := c.readBody(singleBody); problem != nil {
		return problem
	}
	if problem := unmarshal("the body", c.buffer.Bytes(), &asked, tokenRequest); problem != nil {
		return problem
	}
	if problem := asked.Check(); problem != nil {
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

// withoutMetadata copies JSON but for its members named metadata, at any depth.
// Working on the text keeps a type that is added later from showing any.
func withoutMetadata(text []byte) []byte {
	var kept bytes.Buffer
	from, to := jsontext.NewDecoder(bytes.NewBuffer(text)), jsontext.NewEncoder(&kept)
	for {
		kind, before := from.StackIndex(from.StackDepth())
		token, err := from.ReadToken()
		if err != nil {
			return kept.Bytes()
		}
		if isName := kind == '{' && before%2 == 0; isName && token.String() == "metadata" {
			err = from.SkipValue()
		} else {
			err = to.WriteToken(token)
		}
		if err != nil {
			return nil
		}
	}
}

// eventWithoutMetadata is withoutMetadata for the data of server-sent events.
func eventWithoutMetadata(event []byte) (kept []byte) {
	for line := range bytes.Lines(event) {
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			line = append([]byte("data: "), withoutMetadata(data)...)
		}
		kept = append(kept, line...)
	}
	return kept
}
