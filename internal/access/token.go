package access

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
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
	// stretching makes it slow for a token's holder to guess the maker's secret.
	stretching = 100_000
)

// claims are those of a token. Its subject is the name of its maker.
type claims struct {
	jwt.RegisteredClaims
	Accounts []string `json:"accounts"`
}

// signingSecret derives from the key's own secret, so every instance that has
// the key knows its tokens, nothing is stored, and they die with the key.
func signingSecret(name, secret string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		return pbkdf2.Key(sha256.New, secret, []byte("hotledger token "+name), stretching, sha256.Size)
	})
}

// The reasons why a key cannot make a token, besides ErrPattern.
var (
	ErrNoKey      = errors.New("only an API key can make a token")
	ErrOutOfScope = errors.New("the token would see accounts that its key may not")
)

// NewToken makes a token that reads the accounts of these patterns until a whole second.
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
	stated := claims{jwt.RegisteredClaims{Subject: p.Name, ExpiresAt: jwt.NewNumericDate(expires)}, patterns}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, stated).SignedString(secret)
}

var (
	tokenParser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding())

	errUnknown = errors.New("the API key or token is not one that this service knows")
)

// Open returns the caller that has a token. Its error is fit for that caller.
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
		switch _, err := tokenParser.Parse(token, func(*jwt.Token) (any, error) { return maker.signing() }); {
		case errors.Is(err, jwt.ErrTokenExpired):
			return nil, fmt.Errorf("the token expired at %s", stated.ExpiresAt.UTC().Format(time.RFC3339))
		case err == nil:
			return maker.bearer(&stated)
		}
	}
	return nil, errUnknown
}

// bearer holds a token to the limits again, as its maker may have lost accounts since.
func (k *key) bearer(stated *claims) (*Principal, error) {
	scope, err := ParseScope(stated.Accounts)
	switch {
	case err != nil || !k.Scope.Covers(scope):
		return nil, errors.New("the token names accounts that its key may not see")
	case time.Until(stated.ExpiresAt.Time) > MaxTokenLife+clockSkew:
		return nil, errors.New("the token lasts more than a day")
	default:
		return &Principal{Name: k.Name, Role: declared.Read, Scope: scope, Expires: stated.ExpiresAt.Time, key: k}, nil
	}
}
