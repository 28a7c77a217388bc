package api

import (
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var (
	keyParameter = declared.Parameter{
		Name:   keyHeader,
		Header: true,
		Tags:   `required:"true"`,
		Description: "The operation's name within the account: up to 255 printable ASCII characters, " +
			"bare or as a structured-field string. UUIDv7 is fastest.",
	}
	ackParameter = declared.Parameter{
		Name:   ackHeader,
		Header: true,
		Tags:   `enum:"database,journal"`,
		Description: "Overrides the server's default. `database`: committed in SQL. " +
			"`journal`: in the Redis journal, if the server allows that. The reply says which was given.",
	}
	operationRefusals = []int{402, 404, 409, 422, 429}
)

// operationRoutes are the batch, and a route for each type in package ledger's table.
func (s *Server) operationRoutes() []*route {
	routes := []*route{{
		Method: post, Path: "/v1/batch", Role: spend, Scope: byHandler, Handle: s.batch,
		ID:      "batch",
		Summary: "Apply many operations",
		Description: "Each sees those before it. An atomic batch that is refused answers with its first refusal " +
			"and that operation's `index`.",
		Parameters: parameters{ackParameter},
		Body:       "Batch",
		Replies: replies{{
			Status:      200,
			Description: "A result for each.",
			Body:        "BatchResults",
			Headers:     []string{ackHeader},
		}},
		Refusals: operationRefusals,
	}}
	for _, t := range ledger.OperationTypes {
		o := t.Declaration()
		routes = append(routes, &route{
			Method: post, Path: "/v1/accounts/{id}/" + o.Path, Role: o.Role, Scope: inPath, Handle: s.operate,
			Operation:   o,
			ID:          o.Type,
			Summary:     o.Summary,
			Description: o.Description,
			Parameters:  parameters{keyParameter, ackParameter},
			Replies: replies{{
				Status:      201,
				Description: "Applied, now or earlier.",
				Body:        ledger.Result{},
				Headers:     []string{ackHeader, replayedHeader},
			}},
			Refusals: operationRefusals,
		})
	}
	return tagged("Operations", routes)
}
