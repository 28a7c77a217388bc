package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// checkSides finds the other side of each entry that has a counterparty.
func (a *audit) checkSides(ctx context.Context, accounts []persist.Audited, entries []journal.Entry) error {
	var near, far []*journal.Entry
	for i := range entries {
		switch entry := &entries[i]; {
		case entry.PeerVersion != 0:
			near = append(near, entry)
		case movesBetween(entry):
			far = append(far, entry)
		}
	}
	if err := a.checkNear(ctx, near); err != nil {
		return err
	}
	return a.checkFar(ctx, accounts, far)
}

func movesBetween(entry *journal.Entry) bool {
	return entry.Type == ledger.TransferOut || entry.Type == ledger.TransferIn || entry.Type == ledger.Posted
}

// checkNear checks entries whose other side was written by the same script call.
func (a *audit) checkNear(ctx context.Context, entries []*journal.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	peers, err := a.peersOf(ctx, entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// A budget's parent moves with it; the two sides of a transfer cancel out.
		delta := entry.Delta
		if movesBetween(entry) {
			delta = -delta
		}
		if peer := peers[place{entry.Counterparty, entry.PeerVersion}]; peer == nil || peer.Shown() != entry.Shown() || peer.Delta != delta {
			a.oneSided(entry)
		}
	}
	return nil
}

type place struct {
	account string
	version int64
}

// peersOf reads each run once that has the other side of any of some entries.
func (a *audit) peersOf(ctx context.Context, entries []*journal.Entry) (map[place]*journal.Entry, error) {
	var spans []persist.Span
	spanOf, peers := map[persist.Span]int{}, make(map[place]*journal.Entry, len(entries))
	for _, e := range entries {
		peers[place{e.Counterparty, e.PeerVersion}] = nil
		name := persist.Span{Account: e.Counterparty, At: e.At}
		if i, known := spanOf[name]; known {
			spans[i].From, spans[i].To = min(spans[i].From, e.PeerVersion), max(spans[i].To, e.PeerVersion)
		} else {
			spanOf[name], spans = len(spans), append(spans, persist.Span{Account: e.Counterparty, At: e.At, From: e.PeerVersion, To: e.PeerVersion})
		}
	}
	runs, err := a.DB.RunsOver(ctx, spans)
	for i := range runs {
		span := spans[spanOf[persist.Span{Account: runs[i].Account, At: runs[i].At}]]
		// A damaged run is reported in its own account's turn.
		found, _ := runs[i].Entries(span.From, span.To)
		for j := range found {
			if _, wanted := peers[place{span.Account, found[j].Version}]; wanted {
				peers[place{span.Account, found[j].Version}] = &found[j]
			}
		}
	}
	return peers, err
}

func (a *audit) oneSided(entry *journal.Entry) {
	a.find(OneSided, entry.Account, entry.Version, "%s %q of %d has no matching entry on %q",
		entry.Type, entry.Shown(), entry.Delta, entry.Counterparty)
}

func sourceOf(entry *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: entry.Counterparty, Key: entry.Shown()}
}

func verdictOn(entry *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: entry.Counterparty, Key: journal.AcceptKey(entry.Account, entry.Key)}
}

func settlementOf(entry *journal.Entry) journal.KeyID {
	return journal.KeyID{Account: entry.Account, Key: journal.SettleKey(entry.Key)}
}

func flightOf(entry *journal.Entry) journal.ClaimID {
	return journal.ClaimID{Account: entry.Account, Kind: journal.ClaimFlight, Name: entry.Key}
}

// checkFar checks money that went between partitions. Its steps are committed
// in order, and the keys are read in one snapshot.
func (a *audit) checkFar(ctx context.Context, accounts []persist.Audited, entries []*journal.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var wanted journal.Wanted
	for _, entry := range entries {
		if entry.Flown() {
			wanted.Keys = append(wanted.Keys, verdictOn(entry), settlementOf(entry))
			wanted.Claims = append(wanted.Claims, flightOf(entry))
		} else {
			wanted.Keys = append(wanted.Keys, sourceOf(entry))
		}
	}
	found, err := a.DB.Read(ctx, 0, wanted)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Flown() {
			if source := found.Keys[sourceOf(entry)]; source == nil || !source.Retired && source.Delta != -entry.Delta {
				a.oneSided(entry)
			}
			continue
		}
		sound, flying := judgeFlight(entry, found.Keys[verdictOn(entry)], found.Keys[settlementOf(entry)])
		if !sound || flying && found.Claims[flightOf(entry)] == nil {
			a.oneSided(entry)
		} else if flying {
			a.InFlight[currencyOf(accounts, entry.Account)] -= entry.Delta
		}
	}
	return nil
}

// judgeFlight says whether the money is in exactly one place, and whether that is the air.
func judgeFlight(sent, verdict, settlement *journal.Entry) (sound, flying bool) {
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

func currencyOf(accounts []persist.Audited, id string) string {
	for i := range accounts {
		if accounts[i].ID == id {
			// Unreadable settings leave the currency blank.
			terms, _ := accounts[i].Terms()
			return terms.Currency
		}
	}
	return ""
}
