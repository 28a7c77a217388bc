package cache

import "testing"

func TestPartitionsAreSpreadEvenlyOverAClustersSlots(t *testing.T) {
	// The check value that the Cluster specification gives.
	if got := slotOf("123456789"); got != 0x31c3 {
		t.Fatalf("the slot is %#x", got)
	}
	for _, count := range []int{1, 3, 12, 256} {
		for index := range count {
			if share := slotOf(tagFor(index, count)) * count / slots; share != index {
				t.Errorf("partition %d of %d lies in share %d", index, count, share)
			}
		}
	}
}
