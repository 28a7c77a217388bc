package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// An entryID names an entry.
type entryID struct {
	account string
	version int64
}

// A pairing is an entry, and what it says of another that the same script call wrote.
type pairing struct {
	entry *journal.Entry
	peer  entryID
	// delta is what the peer must have. If that pays several receivers, it is what it must have for this one.
	delta int64
}

// pairingsOf names the other side of each leg within a partition, and the original of an ancestor's copy.
func pairingsOf(e *journal.Entry) (all []pairing) {
	if e.PeerVersion != 0 {
		// An ancestor moves with its budget, and the two sides of a transfer cancel out.
		delta := e.Delta
		if isTransfer(e) {
			delta = -e.Delta
		}
		return []pairing{{entry: e, peer: entryID{account: e.Counterparty, version: e.PeerVersion}, delta: delta}}
	}
	for _, leg := range e.LegList() {
		if leg.Version != 0 {
			peer := entryID{account: leg.To, version: leg.Version}
			all = append(all, pairing{entry: e, peer: peer, delta: e.ReceiverDelta(leg)})
		}
	}
	return all
}

// agreesWith reports whether a peer, which may be nil, is the one that the pairing describes.
func (p pairing) agreesWith(peer *journal.Entry) bool {
	switch {
	case peer == nil || peer.Shown() != p.entry.Shown():
		return false
	case isTransfer(p.entry) && p.entry.Legs == "":
		return deltaFor(peer, p.entry) == p.delta
	default:
		return peer.Delta == p.delta
	}
}

// deltaFor is the part of an entry's delta that has its other side in another entry.
func deltaFor(e, otherSide *journal.Entry) int64 {
	if e.Legs == "" {
		return e.Delta
	}
	for _, leg := range e.LegList() {
		if leg.To == otherSide.Account && (leg.Version == otherSide.Version || otherSide.PeerVersion == 0) {
			return -e.ReceiverDelta(leg)
		}
	}
	return 0
}

// checkPeers finds the peer of each pairing.
func (a *audit) checkPeers(ctx context.Context, entries []journal.Entry) error {
	var pairings []pairing
	for i := range entries {
		pairings = append(pairings, pairingsOf(&entries[i])...)
	}
	if len(pairings) == 0 {
		return nil
	}
	peers, err := a.readPeers(ctx, pairings)
	if err != nil {
		return err
	}
	for _, p := range pairings {
		if !p.agreesWith(peers[p.peer]) {
			a.findOneSided(p.entry, p.peer.account)
		}
	}
	return nil
}

// readPeers reads the peers of some pairings, and unpacks each run only once.
func (a *audit) readPeers(ctx context.Context, pairings []pairing) (map[entryID]*journal.Entry, error) {
	type moment struct {
		account string
		at      int64
	}
	var ranges []versionRange
	rangeAt := map[moment]int{}
	peers := make(map[entryID]*journal.Entry, len(pairings))
	for _, p := range pairings {
		account, version, at := p.peer.account, p.peer.version, p.entry.At
		peers[p.peer] = nil
		i, known := rangeAt[moment{account, at}]
		if known {
			ranges[i].from = min(ranges[i].from, version)
			ranges[i].to = max(ranges[i].to, version)
			continue
		}
		rangeAt[moment{account, at}] = len(ranges)
		ranges = append(ranges, versionRange{account: account, at: at, from: version, to: version})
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

func (a *audit) findOneSided(e *journal.Entry, counterparty string) {
	a.findAt(e, faultOf(OneSided, "%s %q of %d has no matching entry on %q", e.Type, e.Shown(), e.Delta, counterparty))
}

// A leg between partitions has three steps: the payer's entry, the receiver's verdict, and the
// payer's settlement. While it is in transit the payer has a claim.

// sourceOf names the payer's entry from the receiver's.
func sourceOf(received *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: received.Counterparty, Key: received.Shown()}
}

// checkTransits checks the legs between partitions. Their steps are committed in order, and
// their keys are read in one snapshot.
func (a *audit) checkTransits(ctx context.Context, entries []journal.Entry, currencies map[string]currency) error {
	var sent []*journal.SentLeg
	var received []*journal.Entry
	var wanted journal.Wanted
	for i := range entries {
		switch e := &entries[i]; {
		case e.WentInTransit():
			sent = append(sent, journal.NewEnding(e).InTransit...)
		case isTransfer(e) && e.PeerVersion == 0 && !e.HasLegs():
			received = append(received, e)
			wanted.Keys = append(wanted.Keys, sourceOf(e))
		}
	}
	for _, leg := range sent {
		transit := leg.Transit()
		wanted.Keys = append(wanted.Keys, transit.Verdict(), transit.Settlement())
		wanted.Claims = append(wanted.Claims, transit.Claim())
	}
	if len(wanted.Keys) == 0 {
		return nil
	}
	found, err := a.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}
	for _, leg := range sent {
		transit := leg.Transit()
		leg.Verdict = found.Keys[transit.Verdict()]
		leg.Settlement = found.Keys[transit.Settlement()]
		sound, inTransit := judgeTransit(leg)
		switch {
		case !sound, inTransit && found.Claims[transit.Claim()] == nil:
			a.findOneSided(leg.Sent, leg.To)
		case inTransit:
			a.InFlight[currencies[transit.Payer].code] += leg.Amount
		}
	}
	for _, e := range received {
		source := found.Keys[sourceOf(e)]
		if source == nil || !source.Retired && deltaFor(source, e) != -e.Delta {
			a.findOneSided(e, e.Counterparty)
		}
	}
	return nil
}

// judgeTransit says whether the money of a leg is in exactly one place, and whether that is in transit.
func judgeTransit(leg *journal.SentLeg) (sound, inTransit bool) {
	switch {
	case leg.Verdict == nil:
		// The money of a refund is still the receiver's.
		return leg.Settlement == nil, !leg.Transit().Reverses()
	case !leg.IsRejected() && leg.Verdict.Delta != leg.Sent.ReceiverDelta(leg.Leg):
		return false, false
	case !leg.PaysAtSettlement():
		return leg.Settlement == nil || leg.Settlement.Delta == 0, false
	case leg.Settlement == nil:
		return true, true
	default:
		return leg.Settlement.Delta == leg.Amount, false
	}
}
