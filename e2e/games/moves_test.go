package games

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// An operation is a request to move money. Its other fields are in body.
type operation struct {
	kind, account, key string
	body               object
}

// A receipt is an operation that succeeded, with the figures of its reply.
type receipt struct {
	operation
	amount int64
	// code names the item that it opened in a register.
	code string
}

func (op operation) isGrant() bool {
	terms := []string{"priority", "expires_at", "expires_in", "starts_at", "applies_to"}
	return slices.ContainsFunc(terms, func(name string) bool { return op.body[name] != nil })
}

// playUntil makes a month's moves, and spreads them over the time up to an end, which it then passes.
func (g *game) playUntil(end time.Time) {
	for left := movesPerMonth; left > 0; left-- {
		switch roll := g.between(1, 100); {
		case roll <= 62:
			g.send(g.drawOperation())
		case roll <= 70:
			g.sendBatch(false)
		case roll <= 75:
			g.sendBatch(true)
		case roll <= 82:
			g.changeSettings()
		case roll <= 85:
			g.changePlan()
		case roll <= 93:
			g.wait(pick(g, time.Millisecond, time.Second, time.Minute))
		case roll <= 99:
			g.wait(end.Sub(g.now()) / time.Duration(2+left/15))
		default:
			g.awaitJobs()
		}
	}
	g.setClock(end.Add(pick(g, 0, time.Millisecond, time.Hour)))
}

func (g *game) newOperation(kind, account string, body object) operation {
	g.keyCount++
	return operation{kind: kind, account: account, key: fmt.Sprint("k", g.keyCount), body: body}
}

func (g *game) post(op operation) model.Reply {
	g.Helper()
	return g.call(http.MethodPost, accountPath(op.account)+"/"+op.kind+"s", op.key, op.body)
}

func (g *game) send(op operation) { g.record(op, g.post(op)) }

func (g *game) record(op operation, reply model.Reply) {
	if reply.Error != nil {
		g.seen[reply.Error.Code]++
		return
	}
	if !reply.OK() {
		g.seen[reply.Code]++
		return
	}
	g.applied = append(g.applied, receipt{operation: op, amount: reply.Amount, code: reply.Code})
}

func (g *game) sendBatch(atomic bool) {
	var operations []operation
	var items []object
	// One refusal fails an atomic batch, and one invalid item any batch, so they are short.
	for range g.between(2, 3) {
		op := g.drawOperation()
		item := object{"type": op.kind, "account": op.account, "key": op.key}
		maps.Copy(item, op.body)
		operations = append(operations, op)
		items = append(items, item)
	}
	reply := g.call(http.MethodPost, "/v1/batch", "", object{"atomic": atomic, "operations": items})
	if !reply.OK() {
		g.seen[reply.Code]++
		return
	}
	for i, result := range reply.Results {
		if result.Error != nil && result.Error.Status >= http.StatusInternalServerError {
			result = g.post(operations[i])
		} else {
			result.Status = reply.Status
		}
		g.record(operations[i], result)
	}
}

// resendAll sends every operation again. checkBooks would find one that applied twice.
func (g *game) resendAll() {
	for _, earlier := range g.applied {
		reply := g.post(earlier.operation)
		replayed := reply.Replayed && reply.Amount == earlier.amount
		if !replayed && reply.Code != "already_applied" {
			g.Fatalf("sent again, the %s %s on %s got %v", earlier.kind, earlier.key, earlier.account, reply)
		}
	}
}

var operationKinds = []string{
	"debit", "debit", "debit", "debit", "credit", "credit", "credit", "credit", "transfer", "transfer", "transfer",
	"hold", "hold", "hold", "capture", "capture", "release", "renewal", "refund", "refund", "refund",
	"adjustment", "revocation", "void",
}

// referents are the kinds of operation that each kind can name as its ref.
var referents = map[string][]string{
	"capture":    {"hold"},
	"release":    {"hold"},
	"renewal":    {"hold"},
	"refund":     {"debit", "capture", "renewal", "transfer"},
	"revocation": {"credit"},
	"void":       {"debit", "transfer"},
}

func (g *game) drawOperation() operation {
	op := g.newOperation(pick(g, operationKinds...), g.drawID(), object{})
	if op.kind == "transfer" {
		op.account = g.drawWalletID()
	}
	if kinds := referents[op.kind]; kinds != nil {
		op.body["ref"] = "never sent " + op.key
		earlier, found := g.drawReceipt(func(r receipt) bool { return slices.Contains(kinds, r.kind) })
		if found && (op.kind != "void" || g.oneIn(2)) {
			op.account, op.body["ref"] = earlier.account, earlier.key
		}
	}
	g.drawCommonFields(op)
	g.drawOwnFields(op)
	return op
}

// drawReceipt draws among the wanted receipts, and mostly a recent one.
func (g *game) drawReceipt(wanted func(receipt) bool) (drawn receipt, found bool) {
	matches := slices.DeleteFunc(slices.Clone(g.applied), func(r receipt) bool { return !wanted(r) })
	if len(matches) == 0 {
		return receipt{}, false
	}
	return pick(g, matches[max(0, len(matches)-pick(g, 2, 5, 100)):]...), true
}

// drawAmount is mostly round, so that it often meets a balance or a remainder exactly.
func (g *game) drawAmount() int { return pick(g, 10, 20, 50, g.between(1, 9), g.between(1, 120)) }

func (g *game) drawCommonFields(op operation) {
	is := func(kinds ...string) bool { return slices.Contains(kinds, op.kind) }
	if is("debit", "credit", "transfer", "hold") || is("capture", "refund", "renewal", "revocation") && g.oneIn(2) {
		op.body["amount"] = g.drawAmount()
	}
	if is("debit", "hold", "capture", "renewal", "adjustment") && g.oneIn(5) {
		op.body["partial"] = true
	}
	if is("debit", "capture", "revocation", "refund") && g.oneIn(5) {
		op.body["force"] = true
	}
	if is("debit", "credit", "capture", "transfer", "adjustment") && g.oneIn(8) {
		op.body["occurred_at"] = g.now().Add(-pick(g, time.Minute, day, 20*day))
	}
	if is("hold", "renewal") {
		op.body["expires_in"] = pick(g, "2s", "3h", "100h", "1000h")
	}
	if !is("void") && g.oneIn(3) {
		op.body["metadata"] = g.drawMetadata()
	}
	if is("debit", "transfer") && op.account != "absent" && g.account(op.account).isRegister() {
		if item, found := g.drawReceipt(func(r receipt) bool { return r.code != "" }); found {
			op.body["code"] = item.code
			op.body["amount"] = min(item.amount, int64(g.drawAmount()))
		}
	}
}

// drawLaterGrantTerms may have a credit start later, or last for some time from its start.
func (g *game) drawLaterGrantTerms(op operation) {
	if g.oneIn(3) {
		op.body["starts_at"] = g.now().Add(pick(g, time.Second, day, 20*day))
	}
	if g.oneIn(4) {
		op.body["expires_in"] = pick(g, "1m", "240h")
	}
}

func (g *game) drawOwnFields(op operation) {
	switch op.kind {
	case "credit":
		if g.oneIn(3) {
			op.body["priority"] = pick(g, 0, 50, 70)
		}
		if g.oneIn(2) {
			op.body["expires_at"] = g.now().Add(pick(g, time.Minute, day, 10*day, 30*day))
		} else {
			g.drawLaterGrantTerms(op)
		}
		if op.isGrant() && g.oneIn(3) {
			op.body["applies_to"] = object{"model": []string{"large", pick(g, "small", "vision")}}
		}
	case "debit", "transfer":
		g.drawReceivers(op)
	case "refund":
		g.drawLegToTakeBack(op)
	case "revocation":
		if op.account == "absent" || g.oneIn(2) {
			return
		}
		// A live grant may be an allowance's, which no credit has made.
		if live := read[page[struct{ Grant string }]](g, accountPath(op.account)+"/grants").Data; len(live) > 0 {
			op.body["ref"] = pick(g, live...).Grant
		}
	case "hold":
		op.body["on_expiry"] = pick(g, "release", "capture")
	case "capture":
		op.body["final"] = g.oneIn(2)
		g.drawReceivers(op)
	case "renewal":
		op.body["used"] = g.drawAmount()
		if g.oneIn(4) {
			op.body["amount"] = 0
		}
	case "adjustment":
		if g.oneIn(3) {
			op.body["balance"] = g.between(-40, 200)
		} else {
			op.body["amount"] = pick(g, 1, -1) * g.drawAmount()
		}
	}
}
