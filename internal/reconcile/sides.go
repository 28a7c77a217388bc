package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// checkSides finds the other side of each entry that has a counterparty.
func (a *audit) checkSides(ctx context.Context, accounts []persist.Audited, lines []journal.Line) error {
	var near, far []*journal.Line
	for i := range lines {
		switch line := &lines[i]; {
		case line.More().PeerVersion != 0:
			near = append(near, line)
		case movesBetween(line):
			far = append(far, line)
		}
	}
	if err := a.checkNear(ctx, near); err != nil {
		return err
	}
	return a.checkFar(ctx, accounts, far)
}

func movesBetween(line *journal.Line) bool {
	return line.Type == ledger.TransferOut || line.Type == ledger.TransferIn || line.Type == ledger.Posted
}

// checkNear checks entries whose other side was written by the same script call.
func (a *audit) checkNear(ctx context.Context, lines []*journal.Line) error {
	if len(lines) == 0 {
		return nil
	}
	places := make([]*journal.Line, len(lines))
	for i, line := range lines {
		places[i] = &journal.Line{Account: line.Detail.Counterparty, At: line.At, Version: line.Detail.PeerVersion}
	}
	found, err := a.DB.LinesAt(ctx, places)
	if err != nil {
		return err
	}
	type place struct {
		account string
		version int64
	}
	peers := make(map[place]*journal.Line, len(found))
	for i := range found {
		peers[place{found[i].Account, found[i].Version}] = &found[i]
	}
	for i, line := range lines {
		// A budget's parent moves with it; the two sides of a transfer cancel out.
		delta := line.Delta
		if movesBetween(line) {
			delta = -delta
		}
		if peer := peers[place{places[i].Account, places[i].Version}]; peer == nil || peer.Key != line.Key || peer.Delta != delta {
			a.oneSided(line)
		}
	}
	return nil
}

func (a *audit) oneSided(line *journal.Line) {
	a.find(OneSided, line.Account, line.Version, "%s %q of %d has no matching entry on %q",
		line.Type, line.Key, line.Delta, line.More().Counterparty)
}

func sourceOf(line *journal.Line) journal.KeyID {
	return journal.KeyID{Account: line.More().Counterparty, Key: line.Key}
}

func verdictOn(line *journal.Line) journal.KeyID {
	return journal.KeyID{Account: line.More().Counterparty, Key: journal.AcceptKey(line.Account, line.Key)}
}

func settlementOf(line *journal.Line) journal.KeyID {
	return journal.KeyID{Account: line.Account, Key: journal.SettleKey(line.Key)}
}

// checkFar checks money that went between partitions. Its steps are committed
// in order, and the keys are read in one snapshot.
func (a *audit) checkFar(ctx context.Context, accounts []persist.Audited, lines []*journal.Line) error {
	if len(lines) == 0 {
		return nil
	}
	var wanted journal.Wanted
	for _, line := range lines {
		if line.Flown() {
			wanted.Keys = append(wanted.Keys, verdictOn(line), settlementOf(line))
			wanted.Claims = append(wanted.Claims, journal.ClaimID{Account: line.Account, Kind: journal.ClaimFlight, Name: line.Key})
		} else {
			wanted.Keys = append(wanted.Keys, sourceOf(line))
		}
	}
	found, err := a.DB.LookUp(ctx, 0, wanted)
	if err != nil {
		return err
	}
	claimed := map[journal.KeyID]bool{}
	for _, claim := range found.Claims {
		claimed[journal.KeyID{Account: claim.Account, Key: claim.Name}] = true
	}
	for _, line := range lines {
		if !line.Flown() {
			if source := found.Keys[sourceOf(line)]; source == nil || source.Type != "" && source.Delta != -line.Delta {
				a.oneSided(line)
			}
			continue
		}
		sound, flying := judgeFlight(line, found.Keys[verdictOn(line)], found.Keys[settlementOf(line)])
		if !sound || flying && !claimed[journal.KeyID{Account: line.Account, Key: line.Key}] {
			a.oneSided(line)
		} else if flying {
			a.InFlight[currencyOf(accounts, line.Account)] -= line.Delta
		}
	}
	return nil
}

// judgeFlight says whether the money is in exactly one place, and whether that is the air.
func judgeFlight(sent, verdict, settlement *journal.Line) (sound, flying bool) {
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
