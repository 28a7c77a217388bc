package journal

import (
	"encoding/json"

	"github.com/hotledger/hotledger/ledger"
)

// encodedTerms is the JSON of State.Settings.
type encodedTerms struct {
	StoredTerms
	// Unfunded is how the kind unfunded is stored, beside the kind standard.
	Unfunded bool `json:"unfunded,omitempty"`
}

// Encode writes terms that have their defaults as State.Settings.
func (t StoredTerms) Encode() string {
	stored := encodedTerms{StoredTerms: t}
	if t.Kind == ledger.Unfunded {
		stored.Kind = ledger.Standard
		stored.Unfunded = true
	}
	// Checked terms have nothing that JSON refuses.
	text, _ := json.Marshal(stored)
	return string(text)
}

// Changes lists the settings that differ, as the column of a settings entry.
func Changes(from, to ledger.Settings) string {
	before, after := membersOf(from), membersOf(to)
	changes := map[string]ledger.SettingChange{}
	for _, name := range ledger.AllSettingNames {
		if string(before[name]) != string(after[name]) {
			changes[name] = ledger.SettingChange{From: before[name], To: after[name]}
		}
	}
	if len(changes) == 0 {
		return ""
	}
	text, _ := json.Marshal(changes)
	return string(text)
}

func membersOf(settings ledger.Settings) (members map[string]json.RawMessage) {
	text, _ := json.Marshal(settings)
	_ = json.Unmarshal(text, &members)
	return members
}
