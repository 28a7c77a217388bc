package feed

import (
	"context"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// enterEpoch goes to the first commits of an epoch that are not before the reader's start.
func (r *pageReader) enterEpoch(ctx context.Context, epoch int64) error {
	sequences := []int64{0}
	if epoch == r.presentEpoch() {
		sequences = r.presentSequences()
	}

	// Nothing records how many partitions a past epoch had, so they are found from the highest down.
	earliest := persist.End.At
	for highest := ledger.MaxPartitions; highest >= 0; {
		last, err := lastCommit(ctx, r.db, epoch, highest)
		if err != nil {
			return err
		}
		if last == nil {
			break
		}
		partition := last.Partition
		highest = partition - 1
		for len(sequences) <= partition {
			sequences = append(sequences, 0)
		}
		sequences[partition], err = r.sequenceBeforeStart(ctx, epoch, last)
		if err != nil {
			return err
		}

		// Retiring leaves the last of the commits that it deletes, so the first one that is left
		// shows whether the reader has lost any.
		first, err := commitFrom(ctx, r.db, epoch, partition, sequences[partition]+1)
		if err != nil {
			return err
		}
		if first != nil {
			earliest = min(earliest, first.FirstAt)
		}
	}
	r.position = position{ledger: r.ledger, start: r.start, epoch: epoch, sequences: sequences}
	return r.checkKeptSince(ctx, earliest)
}

// sequenceBeforeStart finds, by a binary search, a partition's last commit before the reader's
// start. It is given the last commit of all.
func (r *pageReader) sequenceBeforeStart(ctx context.Context, epoch int64, last *Commit) (int64, error) {
	if last.At < r.start {
		return last.Sequence, nil
	}
	// The answer is from low to high. The first probe is nearly always the only one.
	low, high := int64(0), last.Previous
	for probe := int64(1); low < high; probe = (low + high + 1) / 2 {
		found, err := commitFrom(ctx, r.db, epoch, last.Partition, probe)
		switch {
		case err != nil:
			return 0, err
		case found == nil:
			return 0, errRetired
		case found.At < r.start:
			low = found.Sequence
		case probe == low+1:
			return found.Previous, nil
		default:
			high = found.Previous
		}
	}
	return high, nil
}
