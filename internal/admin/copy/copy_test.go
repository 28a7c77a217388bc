package copier_test

import (
	"strings"
	"testing"

	"github.com/hotledger/hotledger/cache"
	copier "github.com/hotledger/hotledger/internal/admin/copy"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestACopyIsMadeOnceAndNeverOverAChangedOne(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	target, err := persist.Open(ctx, testbed.Database(t), persist.MinPoolSize)
	must(err)
	defer target.Close()
	dir := t.TempDir()
	source, err := persist.OpenEmbedded(ctx, dir)
	must(err)
	defer source.Close()
	redis := cache.OpenEmbedded()
	defer redis.Close()
	copyGives := func(wantRows int64, refusal string) {
		t.Helper()
		var rows int64
		move := copier.Copy{Source: source, Dir: dir, Target: target, Redis: redis}
		move.Copied = func(_ string, n int64) { rows += n }
		_, err := move.Run(ctx)
		asWanted := err == nil
		if refusal != "" {
			asWanted = err != nil && strings.Contains(err.Error(), refusal)
		}
		if rows != wantRows || !asWanted {
			t.Fatalf("copied %d rows (%v), want %d (%s)", rows, err, wantRows, refusal)
		}
	}

	copyGives(0, "holds no ledger yet")
	must(source.Begin(ctx, 3))
	copyGives(3, "")
	copyGives(0, "")
	cursors, err := source.Cursors(ctx)
	must(err)
	must(source.Repartition(ctx, cursors, 2))
	copyGives(0, "has taken writes since")
}
