package client

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

const (
	// firstSlots is the room that a book starts with.
	firstSlots = 256
	// overdueMemory is how long a book knows that an overdue bid has had no notice.
	overdueMemory = time.Hour
	// expiryGap lets bids that fall due at about the same time be freed together.
	expiryGap = 10 * time.Millisecond
	// groupSize is how many bids an overdueGroup has a bit for.
	groupSize = 64
)

// bidID names a bid. The serial tells it from the others that use the same slot before and after.
type bidID struct {
	serial uint64
	slot   int32
}

// bidBook knows which bids of a lease have had no notice. An open one takes a slot. An overdue one
// takes only a bit, because many exchanges send no notice of a loss, so that most bids end so.
type bidBook struct {
	// slots link the open bids in a ring, oldest first. Slot 0 has no bid, and joins the two ends.
	slots []bidSlot
	// unused is the first slot of the list of those that are free, or 0.
	unused     int32
	lastSerial uint64

	// overdue is in the order of the serials, and may have lost any that is below forgottenBelow.
	overdue        []overdueGroup
	forgottenBelow uint64

	// timer has expire called. It runs while timerSet is true.
	timer    *time.Timer
	timerSet bool
}

type bidSlot struct {
	openBid
	serial         uint64
	previous, next int32
}

// overdueGroup has a bit for each serial from number*groupSize on, which is set while that bid is
// overdue and has had no notice.
type overdueGroup struct {
	number, bits uint64
	keptUntil    time.Duration
}

// newBidBook returns a book that calls onOverdue, from another goroutine, when expire has work.
func newBidBook(onOverdue func()) bidBook {
	timer := time.AfterFunc(forever, onOverdue)
	timer.Stop()
	return bidBook{slots: make([]bidSlot, 1, firstSlots), timer: timer}
}

// add enters a bid, whose deadline must be no earlier than any before it.
func (b *bidBook) add(bid openBid, now time.Duration) bidID {
	slot := b.unused
	if slot == 0 {
		slot = int32(len(b.slots))
		b.slots = append(b.slots, bidSlot{})
	}
	b.unused = b.slots[slot].next

	b.lastSerial++
	newest := b.slots[0].previous
	b.slots[slot] = bidSlot{openBid: bid, serial: b.lastSerial, previous: newest}
	b.slots[newest].next = slot
	b.slots[0].previous = slot

	if !b.timerSet {
		b.timerSet = true
		b.timer.Reset(bid.deadline - now)
	}
	return bidID{serial: b.lastSerial, slot: slot}
}

// remove takes a bid out, and reports whether it was open.
func (b *bidBook) remove(id bidID) (openBid, bool) {
	slot := b.slots[id.slot]
	if slot.serial != id.serial {
		return openBid{}, false
	}
	b.slots[slot.previous].next = slot.next
	b.slots[slot.next].previous = slot.previous
	b.slots[id.slot] = bidSlot{next: b.unused}
	b.unused = id.slot
	return slot.openBid, true
}

// expire makes the bids overdue whose deadlines have come, and hands each to free.
func (b *bidBook) expire(now time.Duration, free func(openBid)) {
	for len(b.overdue) > 0 && b.overdue[0].keptUntil <= now {
		b.forgottenBelow = b.overdue[0].number*groupSize + uint64(bits.Len64(b.overdue[0].bits))
		b.overdue = b.overdue[1:]
	}
	for b.slots[0].next != 0 {
		oldest := b.slots[0].next
		slot := b.slots[oldest]
		if slot.deadline > now {
			b.timer.Reset(max(expiryGap, slot.deadline-now))
			return
		}
		b.remove(bidID{serial: slot.serial, slot: oldest})
		b.markOverdue(slot.serial, now)
		free(slot.openBid)
	}
	b.timerSet = false
}

func (b *bidBook) markOverdue(serial uint64, now time.Duration) {
	number := serial / groupSize
	if len(b.overdue) == 0 || b.overdue[len(b.overdue)-1].number != number {
		b.overdue = append(b.overdue, overdueGroup{number: number})
	}
	group := &b.overdue[len(b.overdue)-1]
	group.bits |= 1 << (serial % groupSize)
	group.keptUntil = now + overdueMemory
}

// settleOverdue records the notice of a bid that is not open. It fails unless that is the first one.
func (b *bidBook) settleOverdue(id bidID) error {
	i, found := slices.BinarySearchFunc(b.overdue, id.serial/groupSize, func(g overdueGroup, number uint64) int {
		return cmp.Compare(g.number, number)
	})
	bit := uint64(1) << (id.serial % groupSize)
	switch {
	case found && b.overdue[i].bits&bit != 0:
		b.overdue[i].bits &^= bit
		return nil
	case id.serial < b.forgottenBelow:
		return ErrBidForgotten
	default:
		return ErrBidSettled
	}
}
