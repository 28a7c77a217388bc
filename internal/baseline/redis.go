package baseline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hotledger/hotledger/ledger"
)

//go:embed debit.lua
var debitSource string

var debitScript = redis.NewScript(debitSource)

// scripted keeps two hashes: the accounts, and the result of every key.
type scripted struct {
	client *redis.Client
	hashes []string
}

func openRedis(ctx context.Context, c Config, space string) (store, error) {
	options, err := redis.ParseURL(c.Redis)
	if err != nil {
		return nil, errors.New("--redis must be a URL such as redis://host:6379")
	}
	options.PoolSize = c.PoolSize
	client := redis.NewClient(options)
	if err := debitScript.Load(ctx, client).Err(); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return &scripted{client, []string{space + ":accounts", space + ":keys"}}, nil
}

func (s *scripted) close(ctx context.Context) error {
	return errors.Join(s.client.Unlink(ctx, s.hashes...).Err(), s.client.Close())
}

func (s *scripted) create(ctx context.Context, accounts []ledger.NewAccount) []error {
	return each(accounts, func(a *ledger.NewAccount) error { return s.open(ctx, a.ID, openingBalance(a)) })
}

func (s *scripted) apply(ctx context.Context, operations []ledger.Operation) []verdict {
	return each(operations, func(op *ledger.Operation) verdict {
		return verdictOf(s.debit(ctx, op.Account, op.Key, op.Amount))
	})
}

func (s *scripted) open(ctx context.Context, id string, balance int64) error {
	created, err := s.client.HSetNX(ctx, s.hashes[0], id, fmt.Sprintf("%d 1", balance)).Result()
	if err == nil && !created {
		return ledger.AccountExists
	}
	return err
}

func (s *scripted) read(ctx context.Context, id string) (balance, version int64, err error) {
	text, err := s.client.HGet(ctx, s.hashes[0], id).Result()
	if errors.Is(err, redis.Nil) {
		err = ledger.AccountNotFound
	} else if err == nil {
		err = scan(text, &balance, &version)
	}
	return balance, version, err
}

func (s *scripted) debit(ctx context.Context, id, key string, amount int64) (e entry, err error) {
	reply, err := debitScript.Run(ctx, s.client, s.hashes, id, key, amount, time.Now().UnixMicro()).StringSlice()
	if err != nil {
		return e, err
	}
	if len(reply) == 1 {
		return e, ledger.Code(reply[0])
	}
	var at int64
	err = scan(reply[1], &e.amount, &e.balance, &e.version, &at)
	e.at = time.UnixMicro(at)
	e.replayed = reply[0] == "replayed"
	return e, err
}

// scan stands in for fmt.Sscan, which would slow this baseline down.
func scan(text string, numbers ...*int64) (err error) {
	for _, number := range numbers {
		var field string
		field, text, _ = strings.Cut(text, " ")
		*number, err = strconv.ParseInt(field, 10, 64)
		if err != nil {
			return err
		}
	}
	return nil
}
