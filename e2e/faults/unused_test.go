package faults

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// timedKey makes a UUIDv7 that carries a time.
func timedKey(at time.Time, n int64) string {
	milliseconds := at.UnixMilli()
	return fmt.Sprintf("%08x-%04x-7000-8000-%012d", milliseconds>>16, milliseconds&0xffff, n)
}

// lastingAccounts has Redis drop keys within the span of a test, and keep accounts.
var lastingAccounts = []string{"--ack", "journal", "--key-retention", "1s", "--flush-interval", "20ms"}

// spendFreshKey sends debits of 1 under fresh keys until one is taken.
func (i *instance) spendFreshKey(account string) {
	i.t.Helper()
	var n int64
	testbed.Eventually(i.t, "a fresh key to be taken", func() bool {
		n++
		return i.Send(debit(account, timedKey(time.Now(), n), 1)).OK()
	})
}

func TestWithNoDatabaseOnlyAKeyThatIsProvedNewApplies(t *testing.T) {
	r := newRig(t)
	i := r.serve(lastingAccounts)
	i.open("acme", 100)
	old := []model.Op{debit("acme", "untimed", 1), debit("acme", timedKey(time.Now(), 0), 1)}
	first := []model.Reply{i.applies(old[0], 99), i.applies(old[1], 98)}
	r.forget("acme", old[1].Key)

	i.toSQL.refuse(true)
	i.spendFreshKey("acme")
	fresh := debit("acme", timedKey(time.Now(), 0), 1)
	i.replays(fresh, i.applies(fresh, 96))
	for _, op := range append(old, debit("acme", "new but untimed", 1)) {
		equal(t, "status of "+op.Key, i.Send(op).Status, http.StatusServiceUnavailable)
	}

	i.toSQL.refuse(false)
	for n, op := range old {
		i.replays(op, first[n])
	}
	r.stores("acme", 96, 4)
}

// The key is used while its time is still ahead. Redis then loses it, and it comes again
// just when a key of that time would be fresh.
func TestKeyThatWasUsedAheadOfItsTimeIsNeverTakenAsNew(t *testing.T) {
	for name, lead := range map[string]time.Duration{
		"seconds ahead": 3 * time.Second, "minutes ahead": 3 * time.Minute, "a day ahead": 24 * time.Hour,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(lastingAccounts)
			i.open("acme", 100)
			early := debit("acme", timedKey(time.Now().Add(lead), 0), 1)
			first := i.withAck("database").applies(early, 99)
			r.redis.Do("FLUSHALL")
			i.withAck("database").applies(debit("acme", "after the rebuild", 1), 98)
			r.forget("acme", "after the rebuild")

			i.toSQL.refuse(true)
			i.spendFreshKey("acme")
			equal(t, "status of the early key", i.Send(early).Status, http.StatusServiceUnavailable)
			i.toSQL.refuse(false)
			i.replays(early, first)
			r.stores("acme", 97, 3)
		})
	}
}

// The cut-off instance's knowledge of the unused times grows old, while another instance
// commits a key of such a time and Redis drops it.
func TestInstanceThatIsCutOffAloneTakesNoKeyThatAnotherHasUsed(t *testing.T) {
	r := newRig(t)
	cutOff, other := r.serve(lastingAccounts), r.serve(lastingAccounts)
	other.open("acme", 100)
	cutOff.applies(debit("acme", "warm", 1), 99)
	cutOff.toSQL.refuse(true)
	cutOff.spendFreshKey("acme")

	op := debit("acme", timedKey(time.Now(), 0), 1)
	other.applies(op, 97)
	r.forget("acme", op.Key)
	equal(t, "status of the other's key", cutOff.Send(op).Status, http.StatusServiceUnavailable)
	cutOff.toSQL.refuse(false)
	r.stores("acme", 97, 3)
}

func TestSlowLookUpLetsNoOldKeyThrough(t *testing.T) {
	r := newRig(t)
	i := r.serve(lastingAccounts)
	i.open("acme", 100)
	op := debit("acme", timedKey(time.Now(), 0), 1)
	first := i.applies(op, 99)
	r.forget("acme", op.Key)

	// The look-up stays unanswered for as long as the resend takes.
	release := i.toSQL.deafen()
	equal(t, "status of the resend", i.Send(op).Status, http.StatusServiceUnavailable)
	release()
	i.replays(op, first)
	r.stores("acme", 99, 1)
}
