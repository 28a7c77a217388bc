package engine

import (
	"fmt"
	"slices"
	"testing"
)

func TestRecentZonesAreTheLatestFewAndNoOtherQuestion(t *testing.T) {
	var recent recentZones
	var asked []string
	for i := range maxRecentZones + 3 {
		zone := fmt.Sprint("Zone/", i)
		asked = append(asked, zone)
		recent.add([]string{zone, "shifts\t" + zone, zone})
	}
	if got, want := recent.list(), asked[3:]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
