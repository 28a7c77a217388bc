package access

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hotledger/hotledger/internal/declared"
)

const (
	// MaxTokenLife bounds how long a token lasts.
	MaxTokenLife = 24 * time.Hour
	// clockSkew is how far ahead of this instance the one that made a token may be.
	clockSkew = 5 * time.Minute
	// hashRounds makes it slow for a token's holder to guess the maker's secret.
	hashRounds = 100_000
	// maxTokenBytes has room for 100 of the longest ids. A token of that size still fits
	// in the headers of a request, beside the query of the largest stream.
	maxTokenBytes = 20 << 10
)

// claims are those of a token. Its subject is the name of its maker.
type claims struct {
	jwt.RegisteredClaims
	Accounts []string `json:"accounts"`
}

// signingSecret returns a function that derives the secret of a key's tokens from
// that of the key. So every instance that has the key accepts its tokens, nothing
// is stored, and they end with the key.
func signingSecret(name, secret string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		return pbkdf2.Key(sha256.New, secret, []byte("hotledger token "+name), hashRounds, sha256.Size)
	})
}

// The reasons why a key cannot make a token, besides ErrPattern.
var (
	ErrNoKey      = errors.New("only an API key can make a token")
	ErrOutOfScope = errors.New("the token would see accounts that its key may not")
	ErrTooLong    = errors.New("the token would be over 20 KiB; name fewer accounts, or shorten the key's name")
)

// NewToken makes a token that reads the accounts of these patterns. It drops any
// fraction of a second from expires.
func (p *Principal) NewToken(patterns []string, expires time.Time) (string, error) {
	scope, err := ParseScope(patterns)
	switch {
	case p.key == nil || p.Token():
		return "", ErrNoKey
	case err != nil:
		return "", err
	case !p.Scope.Covers(scope):
		return "", ErrOutOfScope
	}
	secret, err := p.key.signing()
	if err != nil {
		return "", err
	}
	stated := claims{Accounts: patterns}
	stated.Subject = p.Name
	stated.ExpiresAt = jwt.NewNumericDate(expires)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, stated).SignedString(secret)
	if len(token) > maxTokenBytes {
		return "", ErrTooLong
	}
	return token, err
}

var (
	tokenParser = jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}),
		jwt.WithExpirationRequired(),
		jwt.WithStrictDecoding(),
	)

	errUnknown = errors.New("the API key or token is not one that this service knows")
)

// Open returns the caller that has a token. Its error may be shown to that caller.
func (k *Keys) Open(token string) (*Principal, error) {
	var stated claims
	if _, _, err := tokenParser.ParseUnverified(token, &stated); err != nil {
		return nil, errUnknown
	}
	// Two keys share a name while one replaces the other.
	for _, maker := range *k.current.Load() {
		if maker.Name != stated.Subject {
			continue
		}
		_, err := tokenParser.Parse(token, func(*jwt.Token) (any, error) { return maker.signing() })
		switch {
		case errors.Is(err, jwt.ErrTokenExpired):
			return nil, fmt.Errorf("the token expired at %s", stated.ExpiresAt.UTC().Format(time.RFC3339))
		case err == nil:
			return maker.bearer(&stated)
		}
	}
	return nil, errUnknown
}

// bearer returns the caller that has a token of this key. It checks the token's
// limits again, because the key may have lost accounts since it made the token.
func (k *key) bearer(stated *claims) (*Principal, error) {
	scope, err := ParseScope(stated.Accounts)
	switch {
	case err != nil || !k.Scope.Covers(scope):
		return nil, errors.New("the token names accounts that its key may not see")
	case time.Until(stated.ExpiresAt.Time) > MaxTokenLife+clockSkew:
		return nil, errors.New("the token lasts more than a day")
	default:
		return &Principal{
			Name:          k.Name,
			Role:          declared.Read,
			Scope:         scope,
			Expires:       stated.ExpiresAt.Time,
			TokenAccounts: strings.Join(stated.Accounts, ","),
			key:           k,
		}, nil
	}
}
