package ledger

import (
	_ "embed" // for zones.txt
	"fmt"
	"path"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must resolve in an image that has no zone files.
)

// zoneNames lists the zones of time/tzdata, one a line. Package time would also
// load any file in the host's zone folder, on which instances need not agree.
//
//go:generate sh -c "unzip -Z1 $GOROOT/lib/time/zoneinfo.zip | LC_ALL=C sort > zones.txt"
//go:embed zones.txt
var zoneNames string

// zones has a function for each name, which loads that zone once.
var zones = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	loaders := map[string]func() (*time.Location, error){}
	for _, name := range append(strings.Fields(zoneNames), "") { // no name means UTC
		loaders[name] = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(name) })
	}
	return loaders
})

// Zone returns the IANA zone of that name. Every host knows the same names.
// For the zone of an existing account, use its Location.
func Zone(name string) (*time.Location, error) {
	if load := zones()[name]; load != nil {
		return load()
	}
	return nil, fmt.Errorf("unknown time zone %.60q", name)
}

// Location is the zone of stored settings. These may name a file that only some
// hosts have: posix/NAME and right/NAME count as NAME, and any other as UTC.
func (s *Settings) Location() *time.Location {
	name := path.Clean(s.Timezone)
	name = strings.TrimPrefix(name, "posix/")
	name = strings.TrimPrefix(name, "right/")
	if zone, err := Zone(name); err == nil {
		return zone
	}
	return time.UTC
}
