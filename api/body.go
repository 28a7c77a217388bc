package api

import (
	"bytes"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// These estimate the memory that a request holds until its reply is sent.
const (
	// itemCost is about what an item of a batch holds in all layers, apart from its text.
	itemCost = 1536
	// rowCost is the same for a row of a list, with some metadata.
	rowCost = 2 << 10
	// textCopies counts the body, its strings, the script's input and the reply.
	textCopies = 4
)

// bodyKind is the limits on one kind of body.
type bodyKind struct {
	maxBytes, maxItems int64
	// itemBytes is about the size of the shortest valid item.
	itemBytes int64
}

var (
	singleBody   = &bodyKind{maxBytes: ledger.MaxBodyBytes, maxItems: 1, itemBytes: 1}
	batchBody    = &bodyKind{maxBytes: ledger.MaxBatchBytes, maxItems: ledger.MaxBatch, itemBytes: 48}
	accountsBody = &bodyKind{maxBytes: ledger.MaxBatchBytes, maxItems: ledger.MaxBatch, itemBytes: 16}
)

func bodyCost(size, items int64) int64 { return size*textCopies + items*itemCost }

// cost is bodyCost for a body that is not yet decoded, whose items must be guessed.
func (k *bodyKind) cost(size int64) int64 { return bodyCost(size, min(size/k.itemBytes, k.maxItems)) }

// reserveItems corrects that guess, once the items of a batch are counted.
func (c *call) reserveItems(items int) *ledger.Problem {
	return c.exchange.Reserve(c.ctx, bodyCost(c.bodySize, int64(items)))
}

// byteOrderMark starts the files that some Windows tools save.
const byteOrderMark = "\ufeff"

// readObject reads a small body into a request, and checks that.
func (c *call) readObject(request interface{ Check() *ledger.Problem }, strict json.Options) *ledger.Problem {
	if problem := c.readBody(singleBody); problem != nil {
		return problem
	}
	if problem := unmarshal("the body", c.body.Bytes(), request, strict); problem != nil {
		return problem
	}
	return request.Check()
}

// readBody sets the call's body. It ignores the content type, so that a plain "curl -d" works.
func (c *call) readBody(kind *bodyKind) *ledger.Problem {
	body, problem := c.exchange.ReadBody(c.ctx, kind.maxBytes, kind.cost)
	if problem != nil {
		return problem
	}
	c.body = body
	c.bodySize = int64(body.Len())
	if bytes.HasPrefix(body.Bytes(), []byte(byteOrderMark)) {
		body.Next(len(byteOrderMark))
	}
	if len(bytes.TrimSpace(body.Bytes())) == 0 {
		return ledger.Invalid("the body is empty; it must be a JSON object")
	}
	return nil
}
