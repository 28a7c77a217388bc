package measure

import (
	"strconv"
	"testing"

	"github.com/hotledger/hotledger/internal/tools/bench"
)

// BenchmarkSplitClearing has 10,000 payers pay into one clearing account: a plain one on one partition,
// and a split one on four. Both ledgers have one Redis, so this shows what partitions cost, and not what
// more cores would gain.
func BenchmarkSplitClearing(b *testing.B) {
	const partitions = 4
	begin(b)
	postgres := startPostgres(b)
	one := startLedger(b, postgres)
	four := startLedger(b, postgres, "--partitions", strconv.Itoa(partitions))

	for _, way := range []struct {
		name  string
		batch int
	}{{"in batches", batchSize}, {"singly", 1}} {
		plain := bench.Options{
			Load:     bench.Clearing,
			Accounts: scaled(10_000),
			Batch:    way.batch,
			Keys:     bench.OrderedKeys,
		}
		split := plain
		split.Shards = partitions
		all := inTurn(b, one.load(b, "one partition, "+way.name, plain), four.load(b, "four, split, "+way.name, split))
		atLeast(all[1].name+", against one partition", all[1].percentOf(all[0]), 70, "%")
	}

	const travelled = "SELECT (SELECT count(*) FROM flights) + (SELECT count(*) FROM claims WHERE kind = 'flight')"
	if count := four.number(b, travelled); count != 0 {
		b.Fatalf("%.0f transfers went to another partition", count)
	}
}
