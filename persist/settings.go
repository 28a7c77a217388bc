package persist

import (
	"encoding/json"

	"github.com/hotledger/hotledger/internal/journal"
)

// pastSetting is the value that a setting had until an entry changed it.
type pastSetting struct {
	entry     *journal.Entry
	name, was string
}

func (b *batch) noteChanges(e *journal.Entry) {
	if e.Changes == "" {
		return
	}
	var changes map[string]struct{ From json.RawMessage }
	// The service wrote the text from such values, so it decodes.
	_ = json.Unmarshal([]byte(e.Changes), &changes)
	for name, change := range changes {
		b.settings = append(b.settings, pastSetting{e, name, string(change.From)})
	}
}

func addPastSettings(settings []pastSetting) write {
	return insert("past_settings", len(settings), []*column{
		values("account", settings, func(s pastSetting) string { return s.entry.Account }),
		values("name", settings, func(s pastSetting) string { return s.name }),
		times("at", settings, func(s pastSetting) int64 { return s.entry.At }),
		values("version", settings, func(s pastSetting) int64 { return s.entry.Version }),
		values("was", settings, func(s pastSetting) string { return s.was }),
	}, "")
}
