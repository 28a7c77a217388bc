package model

import (
	"maps"
	"slices"
)

// Figures are the numbers in a reply.
type Figures struct {
	Amount  int64 `json:"amount"`
	Balance int64 `json:"balance"`
	Held    int64 `json:"held"`
	Version int64 `json:"version"`
}

// Verdict is what the ledger must answer.
type Verdict struct {
	// Figures has no version once the account has had a grant: the contract
	// leaves open how many entries the passing of time writes.
	Figures
	Reserved, Lapsed int64
	// Grants is what each grant gave or got, by "account/grant". It is nil where the contract does not say.
	Grants   map[string]int64
	Replayed bool
	// Refusals is empty for a success. Where several rules refuse and the
	// contract puts them in no order, any of their codes is right.
	Refusals []string
}

// Admits reports whether a reply is the verdict, leaving aside whether it was
// a replay.
func (v Verdict) Admits(r Reply) bool {
	if !r.OK() {
		return slices.Contains(v.Refusals, r.Code)
	}
	if v.Version == 0 {
		r.Version = 0
	}
	sameFigures := v.Figures == r.Figures && v.Reserved == r.Reserved && v.Lapsed == r.Lapsed
	sameGrants := v.Grants == nil || maps.Equal(v.Grants, r.byGrant())
	return len(v.Refusals) == 0 && sameFigures && sameGrants
}

func (r Reply) byGrant() map[string]int64 {
	sums := map[string]int64{}
	for _, part := range r.Grants {
		if part.Account == "" {
			part.Account = r.Account
		}
		if part.Amount != 0 {
			sums[part.Account+"/"+Public(part.Grant)] += part.Amount
		}
	}
	return sums
}

// Public is as much of a grant's name as the contract gives: those that the service makes only start with "§".
func Public(grant string) string {
	if ofAllowance(grant) {
		return "§"
	}
	return grant
}

func refuse(codes ...string) Verdict { return Verdict{Refusals: codes} }
