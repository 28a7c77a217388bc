package api

import (
	"errors"
	"regexp"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

var (
	// structuredString is a string of RFC 9651.
	structuredString = regexp.MustCompile(`^"([^"\\]|\\["\\])*"$`)
	unescape         = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// key reads the Idempotency-Key header, which is bare or a structured-field
// string. Any other text between quotes is taken as it stands.
func (s *Server) key(c *call) (string, error) {
	header, problem := c.header(keyHeader)
	if problem != nil {
		return "", problem
	}
	escaped := ledger.Unquote(header)
	key := escaped
	if strings.Contains(escaped, `\`) && structuredString.MatchString(header) {
		key = unescape.Replace(escaped)
	}
	if problem := ledger.CheckKey("the "+keyHeader+" header", key); problem != nil {
		return "", problem
	}
	if !s.config.HasFormat1Keys || key == escaped || len(escaped) > ledger.MaxKeyLength {
		return key, nil
	}
	// Format 1 stored such a key with its escapes, and it must still replay.
	for _, candidate := range []string{key, escaped} {
		if taken, err := s.taken(c, candidate); taken || err != nil {
			return candidate, err
		}
	}
	return key, nil
}

// taken reports whether a key of the call's account has been used or voided.
func (s *Server) taken(c *call, key string) (bool, error) {
	_, err := s.ledger.Operation(c.ctx, c.account, key)
	problem, refused := errors.AsType[*ledger.Problem](err)
	switch {
	case !refused:
		return err == nil, err
	case problem.Code == ledger.Unavailable:
		return false, problem
	case problem.Code == ledger.OperationNotFound:
		// A look-up tells a voided key from an unused one only in its detail.
		return strings.HasSuffix(problem.Detail, "can never apply"), nil
	default:
		return true, nil
	}
}
