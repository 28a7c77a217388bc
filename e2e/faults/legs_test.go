package faults

import (
	"fmt"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// Of four partitions, "a" and "till" are in one, and "b" is in another.
func paymentWithFee(key string) model.Op {
	legs := model.Legs{{To: "b", Amount: 97}, {To: "till", Amount: 3}}
	return model.Op{Type: "transfer", Account: "a", Key: key, Legs: legs}
}

func TestTwentyRefundsOfOnePaymentGiveBackWhatItMoved(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 4} {
		t.Run(fmt.Sprint(count, " partitions"), func(t *testing.T) {
			r := newRig(t)
			both := []*instance{r.serve(partitions(count)), r.serve(partitions(count))}
			// The receivers have money of their own, so only the payment limits its refunds.
			for _, id := range []string{"a", "b", "till"} {
				both[0].open(id, 1000)
			}
			race := func(payment string, legs model.Legs) (successes, total int64) {
				both[0].applies(paymentWithFee(payment), 900)
				replies := together(20, func(n int) model.Reply {
					refund := model.Op{Type: "refund", Account: "a", Key: payment + key(n), Ref: payment, Legs: legs}
					return both[n%2].answer(refund)
				})
				for _, reply := range replies {
					total += reply.Amount
				}
				return tally(t, replies, "exceeds_remaining"), total
			}

			successes, total := race("whole", model.Legs{})
			equal(t, "refunds of all", successes, 1)
			equal(t, "given back", total, 100)
			successes, total = race("parts", model.Legs{{To: "b", Amount: 10}})
			equal(t, "refunds of 10", successes, 9)
			equal(t, "given back", total, 90)
			both[1].shows("a", 990)
			both[1].shows("b", 1007)
			both[1].shows("till", 1003)
			r.reconciles()
		})
	}
}

// A leg that stayed in its partition may have to come back from another, and the other way round.
func TestAPaymentIsRefundedAfterARepartition(t *testing.T) {
	r := newRig(t)
	repartition := func(i *instance, count int) *instance {
		i.Stop()
		testbed.Eventually(t, "repartition to go ahead", func() bool {
			return r.run("repartition", fmt.Sprint(count)).Code == 0
		})
		return r.serve(partitions(count))
	}
	i := r.serve()
	i.open("a", 100)
	i.open("b", 0)
	i.open("till", 0)
	i.applies(paymentWithFee("near"), 0)

	i = repartition(i, 4).withAck("journal")
	i.applies(model.Op{Type: "refund", Account: "a", Key: "r1", Ref: "near"}, 100)
	i.applies(paymentWithFee("far"), 0)

	i = repartition(i, 1)
	i.applies(model.Op{Type: "refund", Account: "a", Key: "r2", Ref: "far"}, 100)
	i.refuses(model.Op{Type: "refund", Account: "a", Key: "r3", Ref: "near"}, "exceeds_remaining")
	i.shows("b", 0)
	r.reconciles()
}
