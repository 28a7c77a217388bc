package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// An entryID names an entry.
type entryID struct {
	account string
	version int64
}

// peerOf names the entry that the same script call wrote on the counterparty.
func peerOf(e *journal.Entry) entryID {
	return entryID{account: e.Counterparty, version: e.PeerVersion}
}

// checkPeers finds the other side of each transfer within a partition, and the original of each ancestor's copy.
func (a *audit) checkPeers(ctx context.Context, entries []journal.Entry) error {
	var paired []*journal.Entry
	for i := range entries {
		if entries[i].PeerVersion != 0 {
			paired = append(paired, &entries[i])
		}
	}
	if len(paired) == 0 {
		return nil
	}
	peers, err := a.readPeers(ctx, paired)
	if err != nil {
		return err
	}
	for _, e := range paired {
		// An ancestor moves with its budget, and the two sides of a transfer cancel out.
		want := e.Delta
		if isTransfer(e) {
			want = -e.Delta
		}
		peer := peers[peerOf(e)]
		if peer == nil || peer.Shown() != e.Shown() || peer.Delta != want {
			a.findOneSided(e)
		}
	}
	return nil
}

// readPeers reads the peers of some entries, and unpacks each run only once.
func (a *audit) readPeers(ctx context.Context, entries []*journal.Entry) (map[entryID]*journal.Entry, error) {
	type moment struct {
		account string
		at      int64
	}
	var ranges []versionRange
	rangeAt := map[moment]int{}
	peers := make(map[entryID]*journal.Entry, len(entries))
	for _, e := range entries {
		peers[peerOf(e)] = nil
		i, known := rangeAt[moment{e.Counterparty, e.At}]
		if known {
			ranges[i].from = min(ranges[i].from, e.PeerVersion)
			ranges[i].to = max(ranges[i].to, e.PeerVersion)
			continue
		}
		rangeAt[moment{e.Counterparty, e.At}] = len(ranges)
		ranges = append(ranges, versionRange{account: e.Counterparty, at: e.At, from: e.PeerVersion, to: e.PeerVersion})
	}

	runs, err := readRunsIn(ctx, a.DB, ranges)
	if err != nil {
		return nil, err
	}
	for i := range runs {
		run := &runs[i]
		wanted := ranges[rangeAt[moment{run.Account, run.At}]]
		// A damaged run is reported in its own account's turn.
		found, _ := run.Entries(wanted.from, wanted.to)
		for j := range found {
			id := entryID{account: run.Account, version: found[j].Version}
			if _, isPeer := peers[id]; isPeer {
				peers[id] = &found[j]
			}
		}
	}
	return peers, nil
}

func (a *audit) findOneSided(e *journal.Entry) {
	a.findAt(e, faultOf(OneSided, "%s %q of %d has no matching entry on %q",
		e.Type, e.Shown(), e.Delta, e.Counterparty))
}

// A transfer between partitions has three steps: the sender's entry, the receiver's verdict, and the
// sender's settlement. While it is in transit the sender has a claim. These name each from the first.

func verdictOf(sent *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: sent.Counterparty, Key: journal.AcceptKey(sent.Account, sent.Key)}
}

func settlementOf(sent *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: sent.Account, Key: journal.SettleKey(sent.Key)}
}

func claimOf(sent *journal.Entry) journal.ClaimID {
	return journal.ClaimID{Account: sent.Account, Kind: journal.ClaimTransit, Name: sent.Key}
}

// sourceOf names the sender's entry from the receiver's.
func sourceOf(received *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: received.Counterparty, Key: received.Shown()}
}

// checkTransits checks the transfers between partitions. Their steps are committed in order, and
// their keys are read in one snapshot.
func (a *audit) checkTransits(ctx context.Context, entries []journal.Entry, currencies map[string]currency) error {
	var sent, received []*journal.Entry
	var wanted journal.Wanted
	for i := range entries {
		switch e := &entries[i]; {
		case e.PeerVersion != 0 || !isTransfer(e):
		case e.WentInTransit():
			sent = append(sent, e)
			wanted.Keys = append(wanted.Keys, verdictOf(e), settlementOf(e))
			wanted.Claims = append(wanted.Claims, claimOf(e))
		default:
			received = append(received, e)
			wanted.Keys = append(wanted.Keys, sourceOf(e))
		}
	}
	if len(wanted.Keys) == 0 {
		return nil
	}
	found, err := a.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}
	for _, e := range sent {
		sound, inTransit := judgeTransit(e, found.Keys[verdictOf(e)], found.Keys[settlementOf(e)])
		switch {
		case !sound, inTransit && found.Claims[claimOf(e)] == nil:
			a.findOneSided(e)
		case inTransit:
			a.InFlight[currencies[e.Account].code] -= e.Delta
		}
	}
	for _, e := range received {
		source := found.Keys[sourceOf(e)]
		if source == nil || !source.Retired && source.Delta != -e.Delta {
			a.findOneSided(e)
		}
	}
	return nil
}

// judgeTransit says whether the money that was sent is in exactly one place, and whether that is in transit.
func judgeTransit(sent, verdict, settlement *journal.Entry) (sound, inTransit bool) {
	switch {
	case verdict == nil:
		return settlement == nil, true
	case verdict.Type != ledger.Rejection:
		return verdict.Delta == -sent.Delta && (settlement == nil || settlement.Delta == 0), false
	case settlement == nil:
		return true, true
	default:
		return settlement.Delta == -sent.Delta, false
	}
}
