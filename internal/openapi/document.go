// Package openapi writes the OpenAPI document from the table of routes, the
// declarations of package ledger, and the comments on their Go types. Only a
// test runs it, so it is no part of the binary.
package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// Document returns the text of openapi.json. Events holds a value of the data of
// each type of event, and folders are those of the Go types.
func Document[H any](routes []*declared.Route[H], events map[string]any, folders ...string) ([]byte, error) {
	code, err := readSource(folders)
	if err != nil {
		return nil, err
	}
	s := &schemas{source: code, named: openapi3.Schemas{}}
	s.defineValues()
	s.defineOperations()
	s.defineBatches()
	if err := s.defineEvents(events); err != nil {
		return nil, err
	}
	document := outline(s)
	for _, r := range routes {
		if r.ID != "" {
			document.AddOperation(r.Path, r.Method, operation(s, r))
		}
	}
	if len(s.clashes) > 0 {
		return nil, fmt.Errorf("two different schemas have the same name: %v", s.clashes)
	}
	s.refine()
	return write(document)
}

// write checks the document as a reader would load it.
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

func outline(s *schemas) *openapi3.T {
	return &openapi3.T{
		OpenAPI: "3.1.0",
		Info: &openapi3.Info{Title: "hotledger", Version: "1", Description: "A balance service for hot accounts. " +
			"Unknown or repeated fields in a request are refused. Clients must tolerate new fields in replies, " +
			"and new values wherever `" + openEnum + "` lists today's. `" + statedDefault + "` is what an absent field means."},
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
			Schemas: s.named, Headers: replyHeaders(), Responses: refusalResponses(s.constants["Code"]),
			SecuritySchemes: openapi3.SecuritySchemes{"apiKey": {Value: &openapi3.SecurityScheme{Type: "http", Scheme: "bearer",
				Description: "An API key or a token, needed when the server has `--api-keys`. Each operation's `x-role` is " +
					"the least role that may call it: `read`, then `spend`, then `admin`."}}},
		},
	}
}

func webhook() *openapi3.Operation {
	o := &openapi3.Operation{OperationID: "event", Summary: "An event", Security: &openapi3.SecurityRequirements{},
		Description: "Signed as Standard Webhooks, sent after commit at least once, and retried for 72 hours.",
		RequestBody: requestBody(ref("Event")),
		Responses: openapi3.NewResponses(
			openapi3.WithName("2XX", openapi3.NewResponse().WithDescription("Delivered.")),
			openapi3.WithName("4XX", openapi3.NewResponse().WithDescription("Not delivered.")))}
	for _, header := range [][2]string{
		{"webhook-id", "The event's id."},
		{"webhook-timestamp", "Unix seconds of this attempt."},
		{"webhook-signature", "`v1,` and the HMAC-SHA256 in base64, once for each secret."},
	} {
		o.AddParameter(openapi3.NewHeaderParameter(header[0]).WithDescription(header[1]).WithRequired(true).WithSchema(typed("string")))
	}
	return o
}

func requestBody(body *openapi3.SchemaRef) *openapi3.RequestBodyRef {
	return &openapi3.RequestBodyRef{Value: openapi3.NewRequestBody().WithRequired(true).WithJSONSchemaRef(body)}
}

func operation[H any](s *schemas, r *declared.Route[H]) *openapi3.Operation {
	o := &openapi3.Operation{OperationID: r.ID, Tags: []string{r.Tag}, Summary: r.Summary, Description: r.Description,
		Responses: openapi3.NewResponsesWithCapacity(0)}
	statuses := append([]int{http.StatusForbidden}, r.Refusals...)
	if r.Role == declared.Anyone {
		o.Security = &openapi3.SecurityRequirements{}
	} else {
		o.Extensions = map[string]any{"x-role": r.Role.String()}
		statuses = append(statuses, http.StatusUnauthorized, http.StatusServiceUnavailable)
	}
	if strings.HasPrefix(r.Path, "/v1/") {
		statuses = append(statuses, http.StatusBadRequest)
	}
	if strings.Contains(r.Path, "{id}") {
		o.AddParameter(openapi3.NewPathParameter("id").WithDescription("The account.").WithSchema(like("AccountId")))
		statuses = append(statuses, http.StatusNotFound)
	}
	for _, p := range r.Parameters {
		o.AddParameter(s.parameter(p))
	}
	if r.Method != http.MethodGet {
		statuses = append(statuses, http.StatusRequestTimeout, http.StatusRequestEntityTooLarge, http.StatusGatewayTimeout)
		body := r.Body
		if r.Operation != nil {
			body = camel(r.Operation.Type) + "Request"
		}
		reference := s.of(body, sent)
		if o.RequestBody = requestBody(reference); r.Method == http.MethodPatch {
			s.nullable(reference)
		}
	}
	for _, reply := range r.Replies {
		o.AddResponse(reply.Status, s.response(reply))
	}
	for _, status := range statuses {
		o.Responses.Set(strconv.Itoa(status), &openapi3.ResponseRef{Ref: "#/components/responses/" + refusals[status].name})
	}
	return o
}

func (s *schemas) parameter(p declared.Parameter) *openapi3.Parameter {
	f, in := p.Field(), openapi3.ParameterInQuery
	if p.Header {
		in = openapi3.ParameterInHeader
	}
	value := s.value(f, sent)
	if f.Default.IsValid() {
		value.Default = f.Default.Interface()
	}
	return &openapi3.Parameter{Name: p.Name, In: in, Description: p.Description, Required: f.Required, Schema: value.NewRef()}
}

func (s *schemas) response(reply declared.Reply) *openapi3.Response {
	response := openapi3.NewResponse().WithDescription(reply.Description)
	response.Headers = headerRefs(reply.Headers...)
	if reply.Text == eventStream {
		return response.WithContent(openapi3.NewContentWithSchema(s.stream(), []string{eventStream}))
	}
	if reply.Text != "" {
		return response.WithContent(openapi3.NewContentWithSchema(typed("string"), []string{reply.Text}))
	}
	return response.WithJSONSchemaRef(s.of(reply.Body, received))
}

func headerRefs(names ...string) openapi3.Headers {
	headers := openapi3.Headers{}
	for _, name := range names {
		headers[name] = &openapi3.HeaderRef{Ref: "#/components/headers/" + name}
	}
	return headers
}

func replyHeaders() openapi3.Headers {
	header := func(description string, required bool, value *schema) *openapi3.HeaderRef {
		return &openapi3.HeaderRef{Value: &openapi3.Header{Parameter: openapi3.Parameter{Description: description, Required: required, Schema: value.NewRef()}}}
	}
	return openapi3.Headers{
		"Hotledger-Ack":       header("The ack that was given.", false, typed("string").WithEnum(ledger.AckDatabase, ledger.AckJournal)),
		"Idempotent-Replayed": header("Present when the key had already applied.", false, typed("string").WithEnum("true")),
		"Retry-After":         header("Seconds to wait.", true, typed("integer").WithMin(0)),
	}
}

var refusals = map[int]struct{ name, meaning string }{
	400: {"BadRequest", "The request is malformed"},
	401: {"Unauthorized", "The API key or token is missing, unknown or expired"},
	402: {"PaymentRequired", "Funds or a cap do not allow it"},
	403: {"Forbidden", "The key's role or scope, the origin or the host name does not allow it"},
	404: {"NotFound", "Something that the request names does not exist"},
	408: {"RequestTimeout", "The body came too slowly"},
	409: {"Conflict", "The state of the ledger does not allow it"},
	413: {"TooLarge", "The body or the batch is past its limit"},
	422: {"KeyReused", "The key was used for another request"},
	429: {"RateLimited", "The account's rate limit is reached"},
	503: {"Unavailable", "This attempt was not applied"},
	504: {"OutcomeUnknown", "It may have been applied, so resend the same key"},
}

func refusalResponses(codes []any) openapi3.ResponseBodies {
	responses := openapi3.ResponseBodies{}
	for status, refusal := range refusals {
		var own []string
		for _, code := range codes {
			if code := ledger.Code(code.(string)); code.Status() == status || status == http.StatusRequestTimeout && code == ledger.InvalidRequest {
				own = append(own, "`"+string(code)+"`")
			}
		}
		response := openapi3.NewResponse().WithDescription(refusal.meaning + ": " + strings.Join(own, ", ") + ".").
			WithContent(openapi3.NewContentWithSchemaRef(ref("Problem"), []string{"application/problem+json"}))
		if slices.Contains([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}, status) {
			response.Headers = headerRefs("Retry-After")
		}
		responses[refusal.name] = &openapi3.ResponseRef{Value: response}
	}
	return responses
}
