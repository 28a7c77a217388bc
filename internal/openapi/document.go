// Package openapi writes the OpenAPI document from the table of routes, the
// declarations of package ledger, and the comments on their Go types. Only a
// test runs it, so it is no part of the binary.
package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// Document returns the text of openapi.json. It reads the source of the Go types,
// and must run in the folder of package api.
func Document[H any](routes []*declared.Route[H]) ([]byte, error) {
	source, err := readSource()
	if err != nil {
		return nil, err
	}
	s := newSchemas(source)
	s.defineOperations()
	s.defineBatches()
	if err := s.defineEvents(ledger.EventData()); err != nil {
		return nil, err
	}
	document := outline(source.constants["Code"])
	for _, r := range routes {
		if r.ID != "" {
			document.AddOperation(r.Path, r.Method, operation(s, r))
		}
	}
	if len(s.clashes) > 0 {
		return nil, fmt.Errorf("two different schemas have the same name: %v", s.clashes)
	}
	s.refine()
	for name, named := range s.named {
		document.Components.Schemas[name] = inDocument(named)
	}
	return write(document)
}

// write checks the document as a reader would load it, and indents it.
func write(document *openapi3.T) ([]byte, error) {
	text, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	loaded, err := openapi3.NewLoader().LoadFromData(text)
	if err == nil {
		err = loaded.Validate(context.Background())
	}
	if err != nil {
		return nil, fmt.Errorf("the document is not valid: %w", err)
	}
	var indented bytes.Buffer
	err = jsontext.NewEncoder(&indented, jsontext.WithIndent("  ")).WriteValue(text)
	return indented.Bytes(), err
}

// outline is the document without its paths and its named schemas.
func outline(errorCodes []string) *openapi3.T {
	apiKey := &openapi3.SecurityScheme{
		Type:   "http",
		Scheme: "bearer",
		Description: "An API key or a token, needed when the server has `--api-keys`. Each operation's `x-role` is " +
			"the least role that may call it: `read`, then `spend`, then `admin`.",
	}
	return &openapi3.T{
		OpenAPI: "3.1.0",
		Info: &openapi3.Info{
			Title:   "hotledger",
			Version: "1",
			Description: "A balance service for hot accounts. Unknown or repeated fields in a request are refused. " +
				"Clients must tolerate new fields in replies, and new values wherever `" + openEnum +
				"` lists today's. `" + statedDefault + "` is what an absent field means.",
		},
		Servers:  openapi3.Servers{{URL: "/"}},
		Security: openapi3.SecurityRequirements{{"apiKey": {}}, {}},
		Tags: openapi3.Tags{
			{Name: "Accounts", Description: "Creating, reading and changing accounts."},
			{Name: "Operations", Description: "Requests that move or reserve money, each once."},
			{Name: "History", Description: "What has been committed."},
			{Name: "Service", Description: "Streams, tokens, health and metrics."},
		},
		Webhooks: map[string]*openapi3.PathItem{"event": {Post: webhook()}},
		Components: &openapi3.Components{
			Schemas:         openapi3.Schemas{},
			Headers:         replyHeaders(),
			Responses:       refusalResponses(errorCodes),
			SecuritySchemes: openapi3.SecuritySchemes{"apiKey": {Value: apiKey}},
		},
	}
}

func webhook() *openapi3.Operation {
	o := &openapi3.Operation{
		OperationID: "event",
		Summary:     "An event",
		Description: "Signed as Standard Webhooks, sent after commit at least once, and retried for 72 hours.",
		Security:    &openapi3.SecurityRequirements{},
		RequestBody: requestBody(ref("Event")),
		Responses: openapi3.NewResponses(
			openapi3.WithName("2XX", openapi3.NewResponse().WithDescription("Delivered.")),
			openapi3.WithName("4XX", openapi3.NewResponse().WithDescription("Not delivered.")),
		),
	}
	addHeader := func(name, description string) {
		header := openapi3.NewHeaderParameter(name).WithDescription(description)
		o.AddParameter(header.WithRequired(true).WithSchema(openapi3.NewStringSchema()))
	}
	addHeader("webhook-id", "The event's id.")
	addHeader("webhook-timestamp", "Unix seconds of this attempt.")
	addHeader("webhook-signature", "`v1,` and the HMAC-SHA256 in base64, once for each secret.")
	return o
}
