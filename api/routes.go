package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

//go:generate go test -run TestTheDocumentIsFresh -update

// A handler writes its reply, or returns an error and writes nothing.
type handler func(*call) error

type (
	route      = declared.Route[handler]
	parameters = []declared.Parameter
	replies    = []declared.Reply
)

const (
	get   = http.MethodGet
	post  = http.MethodPost
	patch = http.MethodPatch

	inPath    = declared.InPath
	byHandler = declared.ByHandler
)

// routes is the whole HTTP interface, from which openapi.json is made.
func (s *Server) routes() []*route {
	return slices.Concat(
		s.accountRoutes(),
		s.operationRoutes(),
		s.historyRoutes(),
		s.lockRoutes(),
		s.eventRoutes(),
		s.clockRoutes(),
		s.serviceRoutes(),
	)
}

// tagged puts routes under one heading of openapi.json.
func tagged(tag string, routes []*route) []*route {
	for _, r := range routes {
		r.Tag = tag
	}
	return routes
}

// The parameters that routes share.
var (
	prefixParameter = declared.Parameter{
		Name:        "prefix",
		MayBeEmpty:  true,
		Description: "Only ids that start with this.",
	}
	limitParameter = declared.Parameter{
		Name:        "limit",
		Value:       0,
		Tags:        `min:"1" max:"1000" default:"100"`,
		Description: "Rows in the page.",
	}
	afterParameter = declared.Parameter{
		Name:        "after",
		MayBeEmpty:  true,
		Description: "The `next` of the page before. It carries the order and the filters; other ones get 400.",
	}
	fromParameter = declared.Parameter{Name: "from", Value: time.Time{}, Description: "Included."}
	toParameter   = declared.Parameter{Name: "to", Value: time.Time{}, Description: "Excluded."}
)

func ok(description string, body any) replies {
	return replies{{Status: http.StatusOK, Description: description, Body: body}}
}

func text(description, mediaType string) replies {
	return replies{{Status: http.StatusOK, Description: description, Text: mediaType}}
}
