package persist

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// Commit is a row of the order of commits.
type Commit struct {
	Partition int
	// Previous is the sequence of the partition's commit before this one.
	Previous, Sequence int64
	// FirstAt and At are the times of its first and last record.
	FirstAt, At int64
	stretches   string
}

// Stretch is some consecutive entries of an account, and bounds on their times.
type Stretch struct {
	Account     string
	First, Last int64
	From, To    int64
}

// Stretches returns the entries that the commit added to each account.
func (c *Commit) Stretches() (stretches []Stretch, err error) {
	// Ids have no comma, quote or bracket, so the JSON splits as plain text, and much faster.
	for item := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(c.stretches, `[["`), "]]"), `],["`) {
		stretch := Stretch{From: min(c.FirstAt, c.At), To: max(c.FirstAt, c.At)}
		account, versions, _ := strings.Cut(item, `",`)
		first, last, _ := strings.Cut(versions, ",")
		stretch.Account, stretch.First, stretch.Last = account, number(first), number(last)
		if stretch.First < 1 || stretch.Last < stretch.First {
			return nil, fmt.Errorf("commit %d of partition %d is %w: it lists %.200q", c.Sequence, c.Partition, journal.ErrDamagedRun, item)
		}
		stretches = append(stretches, stretch)
	}
	return stretches, nil
}

// number is zero for text that is none.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

const commitColumns = "t.partition, t.previous, t.sequence, t.first_at, t.at"

func commitFields(c *Commit) []any {
	return []any{&c.Partition, &c.Previous, &c.Sequence, (*Moment)(&c.FirstAt), (*Moment)(&c.At)}
}

// commitTextAtOnce bounds one read of commits. The first is read whatever its size.
const commitTextAtOnce = 128 << 10

// CommitsAfter returns about so many commits of an epoch, after a sequence in each of some
// partitions. They are in each partition's order, and as far as that allows in that of time.
// The next of the partition lead comes first.
func (db *DB) CommitsAfter(ctx context.Context, epoch int64, after map[int]int64, lead, limit int) (commits []Commit, err error) {
	if len(after) == 0 {
		return nil, nil
	}
	var parts []string
	args := []any{epoch, max(2, limit/len(after)), lead, after[lead], commitTextAtOnce}
	for partition, sequence := range after {
		args = append(args, partition, sequence)
		parts = append(parts, fmt.Sprintf(`SELECT * FROM (SELECT * FROM commits WHERE epoch = $1 AND partition = $%d AND sequence > $%d
			ORDER BY sequence LIMIT $2) t`, len(args)-1, len(args)))
	}
	const order = " ORDER BY (t.partition = $3 AND t.previous <= $4) DESC, t.latest, t.partition, t.sequence"
	err = db.Scan(ctx, Query{"SELECT " + commitColumns + `, t.runs FROM (
		SELECT t.*, sum(octet_length(t.runs)) OVER (` + order + ` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier FROM (
			SELECT t.*, max(t.at) OVER (PARTITION BY t.partition ORDER BY t.sequence) AS latest FROM (` + strings.Join(parts, " UNION ALL ") + `) t
		) t) t WHERE COALESCE(t.earlier, 0) < $5` + order, args, func(r Row) error {
		var c Commit
		err := r.Scan(append(commitFields(&c), &c.stretches)...)
		commits = append(commits, c)
		return err
	}})
	return commits, err
}

// CommitFrom returns a partition's first commit at or after a sequence, without its stretches, or nil.
func (db *DB) CommitFrom(ctx context.Context, epoch int64, partition int, sequence int64) (*Commit, error) {
	return db.oneCommit(ctx, "t.sequence", "t.epoch = ? AND t.partition = ? AND t.sequence >= ?", epoch, partition, sequence)
}

// LastCommit returns the last commit of the highest partition, up to the given one, that has any in an epoch, or nil.
func (db *DB) LastCommit(ctx context.Context, epoch int64, partition int) (*Commit, error) {
	return db.oneCommit(ctx, "t.partition DESC, t.sequence DESC", "t.epoch = ? AND t.partition <= ?", epoch, partition)
}

func (db *DB) oneCommit(ctx context.Context, order, condition string, args ...any) (*Commit, error) {
	return First(Collect(db.From(ctx, "commits", commitColumns).Where(condition, args...).Order(order).Limit(1),
		func(r Row, c *Commit) error { return r.Scan(commitFields(c)...) }))
}

// RunsOf returns the runs that hold some stretches, in no order.
func (db *DB) RunsOf(ctx context.Context, stretches []Stretch) (runs []journal.Run, err error) {
	if len(stretches) == 0 {
		return nil, nil
	}
	from, to, wanted := int64(math.MaxInt64), int64(0), make([][]any, len(stretches))
	for i, s := range stretches {
		from, to = min(from, s.From), max(to, s.To)
		wanted[i] = []any{s.Account, TimeText(time.UnixMilli(s.From)), TimeText(time.UnixMilli(s.To)), s.First, s.Last}
	}
	// Text and integers always encode.
	text, _ := json.Marshal(wanted)
	// Postgres skips months only by a plain comparison.
	condition := "t.account = w.value->>0 AND t.at BETWEEN " + db.TimeIn("w.value->>1") + " AND " + db.TimeIn("w.value->>2") +
		` AND t.version >= CAST(w.value->>3 AS bigint) AND t.version - t.count < CAST(w.value->>4 AS bigint) AND t.at >= $2 AND t.at <= $3`
	err = db.Scan(ctx, Query{"SELECT " + RunColumns + db.Each("runs", condition), []any{string(text), db.At(from), db.At(to)}, func(r Row) error {
		runs = append(runs, journal.Run{})
		return ScanRun(r, &runs[len(runs)-1])
	}})
	return runs, err
}

// RowsAfter returns the rows of runs that follow a place in an account, by account and
// version, up to an id that is not included. Those of format 2 come without their arrays.
func (db *DB) RowsAfter(ctx context.Context, account string, after Place, below string, limit int) ([]journal.Run, error) {
	columns := strings.NewReplacer("t.keys", "''", "t.columns", "''").Replace(RunColumns)
	return Collect(db.From(ctx, "runs", columns).Where("(t.account, t.at, t.version) > (?, ?, ?) AND t.account < ?", account, db.At(after.At), after.Version, below).
		Order("t.account, t.at, t.version").Limit(limit), ScanRun)
}
