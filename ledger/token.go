package ledger

import (
	"reflect"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

// NewToken is the request that makes a token.
type NewToken struct {
	// Accounts are the ids that it may read, each with all under its "~". One that
	// ends in "*" stands for every id that starts so.
	Accounts  []string `json:"accounts" required:"true" min:"1" max:"100"`
	ExpiresIn Duration `json:"expires_in,omitempty" min:"1s" max:"24h" default:"1h"`
}

var newTokenFields = declared.Of[NewToken]()

// Check refuses a request that is past the limits.
func (n *NewToken) Check() *Problem {
	return checkFields("", newTokenFields.Fields, reflect.ValueOf(n).Elem())
}

// Lifetime is how long the token lasts.
func (n NewToken) Lifetime() time.Duration {
	newTokenFields.FillDefaults(&n)
	return time.Duration(n.ExpiresIn)
}

// Token is a bearer for a browser. It only reads, and sees no metadata.
type Token struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}
