package engine

import (
	"slices"
	"sync"

	"github.com/hotledger/hotledger/cache"
)

// maxRecentZones bounds the answers that each preview works out, whether or not it needs them.
const maxRecentZones = 16

// recentZones are the zones whose calendar previews have lately had to ask for. Only writes keep
// those answers in Redis, so each preview brings them, which spares it a second script call.
type recentZones struct {
	mu    sync.Mutex
	zones []string
}

func (r *recentZones) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.zones)
}

// add notes the zones among some questions to the calendar.
func (r *recentZones) add(questions []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, question := range questions {
		if cache.IsZone(question) && !slices.Contains(r.zones, question) {
			r.zones = append(r.zones, question)
		}
	}
	r.zones = r.zones[max(0, len(r.zones)-maxRecentZones):]
}
