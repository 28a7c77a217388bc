package cache

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/hotledger/hotledger/internal/journal"
)

var rightsScript = newScript("rights")

// ErrDenied marks a command that Redis's ACL does not let the service run.
var ErrDenied = errors.New("the Redis user is denied")

// CheckRights names the commands that the scripts need and may not run. Redis's
// own error does not, when a script is denied one.
func (p *Partition) CheckRights(ctx context.Context) error {
	_, reply, err := p.run(ctx, rightsScript, &journal.Cursor{})
	switch {
	case denied(err):
		return fmt.Errorf(
			"%w a script on the keys hotledger:*: %s",
			ErrDenied,
			strings.TrimPrefix(err.Error(), "NOPERM "),
		)
	case err != nil || len(list(reply[0])) == 0:
		return err
	default:
		return fmt.Errorf("%w %s; allow that with ACL SETUSER", ErrDenied, strings.Join(texts(reply[0]), ", "))
	}
}

// denied knows the words of Redis 7.0, and of later versions.
func denied(err error) bool {
	var refusal redis.Error
	return errors.As(err, &refusal) && (strings.HasPrefix(err.Error(), "NOPERM") ||
		strings.Contains(err.Error(), "user executing the script") || strings.Contains(err.Error(), "ACL failure"))
}
