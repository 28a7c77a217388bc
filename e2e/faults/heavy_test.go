package faults

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// heavy is an account with as many grants as it may have, under the longest keys. One hold on it costs
// as much as a thousand debits, so its batches must take turns with the other clients.
const (
	heavy       = "heavy"
	heavyGrants = 100
)

func (c *crowd) plantHeavy(i *instance) {
	i.create(model.Spec{ID: heavy})
	grants := make([]model.Op, heavyGrants)
	for n := range grants {
		grants[n] = credit(heavy, fmt.Sprintf("%0255d", n), 1)
		grants[n].Priority = 1
	}
	c.batch(rand.New(rand.NewPCG(0, 0)), grants)
}

// heavyMove sends holds that each reserve every grant, and their releases: more than one script call
// decides, or than an atomic batch may have.
func (c *crowd) heavyMove(draw *rand.Rand) {
	atomic := draw.IntN(2) == 0
	pairs := 8
	if atomic {
		pairs = 100
	}
	var ops []model.Op
	for range pairs {
		hold := model.Op{Type: "hold", Account: heavy, Key: c.newKey(), Amount: heavyGrants, ExpiresIn: "500ms"}
		ops = append(ops, hold, model.Op{Type: "release", Account: heavy, Key: c.newKey(), Ref: hold.Key})
	}
	if !atomic {
		c.batch(draw, ops)
		return
	}
	caller := pick(draw, c.callers...)
	reply := c.timed(func() model.Reply { return caller.Batch(true, ops) })
	// Another client may be holding the grants.
	if reply.Answered() && reply.Code != "too_large" && reply.Code != "insufficient_funds" {
		c.t.Errorf("at %s an atomic batch that cannot fit got %.300v", time.Since(c.began), reply)
	}
}
