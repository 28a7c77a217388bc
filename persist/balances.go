package persist

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// Standing is an account, with its figures before two times.
type Standing struct {
	journal.State
	// Before is nil where the account is not older than the time, has no later entry, or the entry is retired.
	Before    [2]*journal.Entry
	CreatedAt int64
}

// Standings returns those of some accounts that are older than the second time. Shards are left out.
func (db *DB) Standings(ctx context.Context, ids IDs, times [2]int64, limit int) ([]Standing, error) {
	const before = `, CASE WHEN t.updated_at >= ? AND t.created_at < ? THEN (SELECT r.balance || ' ' || r.inflow || ' ' || r.laps FROM runs r
		WHERE r.account = t.id AND r.at < ? ORDER BY r.at DESC, r.version DESC LIMIT 1) END`
	from, to := db.At(times[0]), db.At(times[1])
	page := db.listed(ctx, "*", ids).Where("created_at < ?", to).Limit(limit)
	return Collect(db.Raw(ctx, "SELECT "+StateColumns+", t.created_at"+before+before+" FROM (?) t ORDER BY t.id", from, from, from, to, to, to, page),
		func(r Row, s *Standing) error {
			var figures [2]*string
			err := r.Scan(append(StateFields(&s.State), (*Moment)(&s.CreatedAt), &figures[0], &figures[1])...)
			for i, text := range figures {
				if text != nil && err == nil {
					s.Before[i] = &journal.Entry{}
					_, err = fmt.Sscan(*text, &s.Before[i].Balance, &s.Before[i].Inflow, &s.Before[i].Laps)
				}
			}
			return err
		})
}

// listed starts a query of a range of accounts, by id and without shards.
func (db *DB) listed(ctx context.Context, columns string, ids IDs) *gorm.DB {
	return db.From(ctx, "accounts", columns).Where("t.id >= ? AND t.id < ? AND t.id NOT LIKE '%#%'", ids.First, ids.Below).Order("t.id")
}

// Flight is money that was sent to another partition.
type Flight struct {
	journal.KeyID
	Receiver string
	// EndedAt is when its sender was told the verdict, or zero.
	Amount, SentAt, EndedAt int64
	Money
}

// slowFlight divides the table of flights, so that a search of the many quick ones can stop early.
const slowFlight = 2 * time.Second

// FlightsDuring returns the flights that were sent before to, and had not ended before from. One may come twice, the later being right.
func (db *DB) FlightsDuring(ctx context.Context, from, to int64) (flights []Flight, err error) {
	// An open claim that closes between the two queries is in the second.
	for _, source := range []*gorm.DB{
		db.From(ctx, "claims", "t.account, t.name, t.counterparty, t.amount, t.at, NULL, a.currency, a.scale").
			Where("t.state = 'open' AND t.kind = 'flight' AND t.at < ?", db.At(to)),
		db.From(ctx, "flights", "t.account, t.name, t.receiver, t.amount, t.sent_at, t.ended_at, a.currency, a.scale").
			Where("t.sent_at < ? AND (t.slow = 1 AND t.ended_at >= ? OR t.slow = 0 AND t.ended_at BETWEEN ? AND ?)",
				db.At(to), db.At(from), db.At(from), db.At(to+slowFlight.Milliseconds())),
	} {
		some, err := Collect(source.Joins("JOIN accounts a ON a.id = t.account"), func(r Row, f *Flight) error {
			return r.Scan(&f.Account, &f.Key, &f.Receiver, &f.Amount, (*Moment)(&f.SentAt), (*Moment)(&f.EndedAt), &f.Currency, &f.Scale)
		})
		if err != nil {
			return nil, err
		}
		flights = append(flights, some...)
	}
	return flights, nil
}

// noteFlight keeps a flight whose claim a record closes, and a commit therefore deletes.
func (b *batch) noteFlight(claim *journal.Claim, at int64) {
	if claim.Kind == journal.ClaimFlight && claim.Obsolete() {
		b.flights = append(b.flights, &Flight{KeyID: journal.KeyID{Account: claim.Account, Key: claim.Name},
			Receiver: claim.Counterparty, Amount: claim.Amount, SentAt: claim.At, EndedAt: at})
	}
}

func addFlights(flights []*Flight) write {
	return insert("flights", len(flights), []*column{
		values("account", flights, func(f *Flight) string { return f.Account }),
		values("name", flights, func(f *Flight) string { return f.Key }),
		values("receiver", flights, func(f *Flight) string { return f.Receiver }),
		values("amount", flights, func(f *Flight) int64 { return f.Amount }),
		times("sent_at", flights, func(f *Flight) int64 { return f.SentAt }),
		times("ended_at", flights, func(f *Flight) int64 { return f.EndedAt }),
		values("slow", flights, func(f *Flight) int64 { return max(0, min(1, (f.EndedAt-f.SentAt)/slowFlight.Milliseconds())) }),
	}, "")
}
