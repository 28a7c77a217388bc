package faults

import (
	"strings"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// cancelWaits ends each wait for a standby. Such a commit is then visible,
// though only the primary has it.
func (r *rig) cancelWaits() int64 {
	return r.number("SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
}

// whileCancelling makes a call, and lets none of its commits wait for the standby.
func (r *rig) whileCancelling(call func() model.Reply) (reply model.Reply) {
	replies := later(call)
	testbed.Eventually(r.T, "a reply", func() bool {
		r.cancelWaits()
		select {
		case reply = <-replies:
			return true
		default:
			return false
		}
	})
	return reply
}

func TestCommitThatTheStandbyLacksIsNotAcknowledged(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	standby := r.postgres.Standby()
	both := []*instance{r.serve(impatient), r.serve(impatient)}
	both[0].open("acme", 100)
	both[1].applies(debit("acme", "before", 10), 90)
	standby.Stop()

	doubtful := debit("acme", "doubtful", 10)
	testbed.Eventually(t, "the commit to be visible", func() bool {
		if reply := r.whileCancelling(func() model.Reply { return both[0].Send(doubtful) }); reply.Answered() {
			t.Fatalf("with no standby, the debit got %v", reply)
		}
		return r.number("SELECT balance FROM accounts") == 80
	})
	void := model.Op{Type: "void", Account: "acme", Key: "void", Ref: doubtful.Key}
	for n, op := range []model.Op{doubtful, doubtful, void} {
		if reply := r.whileCancelling(func() model.Reply { return both[n%2].Send(op) }); reply.Answered() {
			t.Fatalf("with no standby, %+v got %v", op, reply)
		}
	}
	reply := both[1].Get("/v1/accounts/acme/operations?key=doubtful")
	if strings.Contains(reply.Body, `"committed":true`) {
		t.Fatalf("with no standby, a read got %v", reply)
	}
	if reply := both[1].Get("/v1/entries"); reply.Answered() {
		t.Fatalf("with no standby, the feed gave %v", reply)
	}

	r.postgres.Kill()
	standby.Start()
	standby.Promote()
	r.databaseURL = standby.URL
	equal(t, "balance on the standby", r.number("SELECT balance FROM accounts"), 90)
	for _, i := range both {
		i.toSQL.redirect(standby.Addr)
	}
	both[1].applies(doubtful, 80)
	r.stores("acme", 80, 2)
}

func TestURLWithTwoHostsFollowsThePrimary(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	standby := r.postgres.Standby()
	first, second := newProxy(t, r.postgres.Addr, true), newProxy(t, standby.Addr, true)
	twoHosts := strings.Replace(r.databaseURL, r.postgres.Addr, first.addr+","+second.addr, 1)
	i := r.serve([]string{"--postgres", twoHosts}, impatient)
	i.open("acme", 100)

	// The two names change roles, as after a switchover.
	second.redirect(r.postgres.Addr)
	first.redirect(standby.Addr)
	i.applies(debit("acme", "after", 10), 90)
	i.drain()
	r.stores("acme", 90, 1)
}

func TestCommitWaitsForTheStandbyWhateverTheServersDefault(t *testing.T) {
	for _, level := range []string{"local", "off"} {
		t.Run(level, func(t *testing.T) {
			r := newRig(t).withOwnPostgres()
			standby := r.postgres.Standby()
			r.postgres.Set("synchronous_commit", level)
			i := r.serve(impatient)
			i.open("acme", 100)
			standby.Stop()
			// The second attempt finds the key, in a commit that only the primary has.
			for range 2 {
				reply := r.whileCancelling(func() model.Reply { return i.Send(debit("acme", "sale", 10)) })
				if reply.Answered() {
					t.Fatalf("with no standby, the debit got %v", reply)
				}
			}
			standby.Start()
			i.applies(debit("acme", "sale", 10), 90)
		})
	}
}
