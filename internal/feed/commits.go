package feed

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Commit is a row of the table commits, which records their order.
type Commit struct {
	Partition int
	// Previous is the sequence of the partition's commit before this one.
	Previous, Sequence int64
	// FirstAt and At are the times of its first and last record.
	FirstAt, At int64
	// stretches is a JSON array that has an account, a first and a last version for each stretch.
	stretches string
}

// Stretch is the consecutive entries that a commit added to one account.
type Stretch struct {
	Account string
	// First and Last are versions, and both are included.
	First, Last int64
	// From and To bound the entries' times.
	From, To int64
}

func (s Stretch) length() int { return int(s.Last - s.First + 1) }

// Stretches returns the entries that the commit added to each account.
func (c *Commit) Stretches() ([]Stretch, error) {
	if c.stretches == "[]" {
		// The commit has only a record that states the lock.
		return nil, nil
	}
	// Ids have no comma, quote or bracket, so the JSON splits as plain text, and much faster.
	items := strings.TrimSuffix(strings.TrimPrefix(c.stretches, `[["`), "]]")
	var stretches []Stretch
	for item := range strings.SplitSeq(items, `],["`) {
		account, versions, _ := strings.Cut(item, `",`)
		first, last, _ := strings.Cut(versions, ",")
		stretch := Stretch{
			Account: account,
			First:   numberOrZero(first),
			Last:    numberOrZero(last),
			From:    min(c.FirstAt, c.At),
			To:      max(c.FirstAt, c.At),
		}
		if stretch.First < 1 || stretch.Last < stretch.First {
			return nil, fmt.Errorf("commit %d of partition %d is %w: it lists %.200q",
				c.Sequence, c.Partition, journal.ErrDamagedRun, item)
		}
		stretches = append(stretches, stretch)
	}
	return stretches, nil
}

func numberOrZero(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

const commitColumns = "t.partition, t.previous, t.sequence, t.first_at, t.at"

func commitFields(c *Commit) []any {
	return []any{&c.Partition, &c.Previous, &c.Sequence, (*persist.Moment)(&c.FirstAt), (*persist.Moment)(&c.At)}
}

// scanCommit reads a commit without its stretches.
func scanCommit(row persist.Row, c *Commit) error { return row.Scan(commitFields(c)...) }

// commitBytes bounds one read of commits. The first is read whatever its size.
const commitBytes = 128 << 10

// CommitsQuery asks for the next commits of some partitions.
type CommitsQuery struct {
	Epoch int64
	// After has the sequence to go on from in each of the partitions.
	After map[int]int64
	// FirstPartition is the partition whose next commit comes before all others.
	FirstPartition int
	// Limit is about how many commits to read.
	Limit int
}

// Run returns the commits in each partition's order, and as far as that allows in the order of time.
func (q CommitsQuery) Run(ctx context.Context, db *persist.DB) ([]Commit, error) {
	if len(q.After) == 0 {
		return nil, nil
	}
	perPartition := max(2, q.Limit/len(q.After))
	args := []any{q.Epoch, perPartition, q.FirstPartition, q.After[q.FirstPartition], commitBytes}
	var partitions []string
	for partition, sequence := range q.After {
		args = append(args, partition, sequence)
		partitions = append(partitions, fmt.Sprintf(`SELECT * FROM (
			SELECT * FROM commits WHERE epoch = $1 AND partition = $%d AND sequence > $%d
			ORDER BY sequence LIMIT $2) t`, len(args)-1, len(args)))
	}

	// "latest" never falls within a partition, so sorting by it keeps each partition's order.
	const order = "ORDER BY (t.partition = $3 AND t.previous <= $4) DESC, t.latest, t.partition, t.sequence"
	timed := `SELECT t.*, max(t.at) OVER (PARTITION BY t.partition ORDER BY t.sequence) AS latest
		FROM (` + strings.Join(partitions, " UNION ALL ") + ") t"
	sized := `SELECT t.*, sum(octet_length(t.runs))
			OVER (` + order + ` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier_bytes
		FROM (` + timed + ") t"

	var commits []Commit
	err := db.Scan(ctx, persist.Query{
		SQL: "SELECT " + commitColumns + ", t.runs FROM (" + sized + ") t " +
			"WHERE COALESCE(t.earlier_bytes, 0) < $5 " + order,
		Args: args,
		Scan: func(row persist.Row) error {
			var commit Commit
			err := row.Scan(append(commitFields(&commit), &commit.stretches)...)
			commits = append(commits, commit)
			return err
		},
	})
	return commits, err
}

// commitFrom returns a partition's first commit at or after a sequence, or nil.
func commitFrom(ctx context.Context, db *persist.DB, epoch int64, partition int, sequence int64) (*Commit, error) {
	query := db.From(ctx, "commits", commitColumns).
		Where("t.epoch = ? AND t.partition = ? AND t.sequence >= ?", epoch, partition, sequence).
		Order("t.sequence").
		Limit(1)
	return persist.First(persist.Collect(query, scanCommit))
}

// lastCommit returns the last commit of the highest partition that has any in an epoch, or nil.
// It looks at no partition above the given one.
func lastCommit(ctx context.Context, db *persist.DB, epoch int64, highest int) (*Commit, error) {
	query := db.From(ctx, "commits", commitColumns).
		Where("t.epoch = ? AND t.partition <= ?", epoch, highest).
		Order("t.partition DESC, t.sequence DESC").
		Limit(1)
	return persist.First(persist.Collect(query, scanCommit))
}

// listRuns lists the runs that hold some stretches, in no order.
func listRuns(ctx context.Context, db *persist.DB, stretches []Stretch) ([]history.Listed, error) {
	if len(stretches) == 0 {
		return nil, nil
	}
	from, to := int64(math.MaxInt64), int64(0)
	for _, stretch := range stretches {
		from = min(from, stretch.From)
		to = max(to, stretch.To)
	}
	wanted := persist.Tuples(joinByAccount(stretches), func(s Stretch) []any {
		from, to := time.UnixMilli(s.From), time.UnixMilli(s.To)
		return []any{s.Account, persist.TimeText(from), persist.TimeText(to), s.First, s.Last}
	})

	// The last line repeats the bounds, because Postgres skips months only by a plain comparison.
	condition := `t.account = w.value->>0
		AND t.at BETWEEN ` + db.TimeIn("w.value->>1") + " AND " + db.TimeIn("w.value->>2") + `
		AND t.version >= CAST(w.value->>3 AS bigint) AND t.version - t.count < CAST(w.value->>4 AS bigint)
		AND t.at >= $2 AND t.at <= $3`
	var runs []history.Listed
	err := db.Scan(ctx, persist.Query{
		SQL:  "SELECT " + history.ListedColumns + db.Each("runs", condition),
		Args: append(wanted, db.At(from), db.At(to)),
		Scan: func(row persist.Row) error {
			runs = append(runs, history.Listed{})
			return history.ScanListed(row, &runs[len(runs)-1])
		},
	})
	return runs, err
}

// joinByAccount makes one stretch of each account's. They follow each other, so one probe finds all.
func joinByAccount(stretches []Stretch) []Stretch {
	var joined []Stretch
	places := make(map[string]int, len(stretches))
	for _, stretch := range stretches {
		i, seen := places[stretch.Account]
		if !seen {
			places[stretch.Account] = len(joined)
			joined = append(joined, stretch)
			continue
		}
		joined[i].Last = stretch.Last
		joined[i].From = min(joined[i].From, stretch.From)
		joined[i].To = max(joined[i].To, stretch.To)
	}
	return joined
}
