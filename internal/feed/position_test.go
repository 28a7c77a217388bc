package feed

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"testing"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

var positions = []position{
	{ledger: 7, epoch: formatOne, account: "acme~io7", at: 1_800_000_000_000, version: 12},
	{
		ledger:    1 << 31,
		start:     1_790_000_000_000,
		epoch:     2,
		partition: 1,
		stretch:   3,
		version:   9,
		sequences: []int64{500, 0, 1 << 40},
	},
}

func TestAPositionSurvivesItsTextAndNoChangeOfIt(t *testing.T) {
	for _, p := range positions {
		text := p.String()
		if got, err := parsePosition(text); err != nil || !reflect.DeepEqual(got, p) {
			t.Fatalf("%+v came back as %+v, %v", p, got, err)
		}
		for i := range text {
			for _, damaged := range []string{text[:i], text[:i] + string(text[i]^1) + text[i+1:]} {
				if _, err := parsePosition(damaged); !errors.Is(err, ledger.InvalidRequest) {
					t.Errorf("%q, made from %q, gave %v", damaged, text, err)
				}
			}
		}
	}
}

func TestAPositionInEveryPartitionFitsAURL(t *testing.T) {
	p := position{}
	for i := range int64(ledger.MaxPartitions) {
		p.sequences = append(p.sequences, 5_000_000_000+i*7919%100_000)
	}
	if size := len(p.String()); size > 1100 {
		t.Errorf("it takes %d characters", size)
	}
}

// The input gets its checksum, or nothing would reach the checks behind that.
func FuzzPosition(f *testing.F) {
	for _, p := range positions {
		b, _ := base64.RawURLEncoding.DecodeString(p.String())
		f.Add(b[:len(b)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		p, err := parsePosition(
			base64.RawURLEncoding.EncodeToString(
				binary.BigEndian.AppendUint32(b[:len(b):len(b)], crc32.ChecksumIEEE(b)),
			),
		)
		if err != nil {
			return
		}
		if p.epoch != formatOne && p.sequences[p.partition] < 0 || p.stretch < 0 || p.at > persist.End.At ||
			!ledger.Storable(p.account) {
			t.Errorf("accepted %+v", p)
		}
	})
}
