package openapi

import (
	"net/http"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

func (s *schemas) response(reply declared.Reply) *openapi3.Response {
	response := openapi3.NewResponse().WithDescription(reply.Description)
	response.Headers = headerRefs(reply.Headers...)
	switch reply.Text {
	case "":
		return response.WithContent(content("application/json", s.of(reply.Body, received)))
	case eventStream:
		return response.WithContent(content(eventStream, s.stream()))
	default:
		return response.WithContent(content(reply.Text, typed("string")))
	}
}

func content(mediaType string, body *schema) openapi3.Content {
	return openapi3.NewContentWithSchemaRef(inDocument(body), []string{mediaType})
}

// headerRefs refers to some headers, and to the one that every reply has.
func headerRefs(names ...string) openapi3.Headers {
	headers := openapi3.Headers{}
	for _, name := range append([]string{"Request-Id"}, names...) {
		headers[name] = &openapi3.HeaderRef{Ref: "#/components/headers/" + name}
	}
	return headers
}

func replyHeaders() openapi3.Headers {
	header := func(description string, value *schema) *openapi3.HeaderRef {
		parameter := openapi3.Parameter{Description: description, Schema: inDocument(value)}
		return &openapi3.HeaderRef{Value: &openapi3.Header{Parameter: parameter}}
	}
	retryAfter := header("Seconds to wait.", &schema{Type: "integer", Minimum: number(0)})
	retryAfter.Value.Required = true
	return openapi3.Headers{
		"Hotledger-Ack":       header("The ack that was given.", oneOfTexts(ledger.AckDatabase, ledger.AckJournal)),
		"Idempotent-Replayed": header("Present when the key had already applied.", oneOfTexts("true")),
		"Request-Id": header("Names the request in the log. It is the caller's `X-Request-Id`, "+
			"if that is 1 to 128 printable ASCII characters with no space.", typed("string")),
		"Retry-After": retryAfter,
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

// refusalResponses describes each status of a refusal, with the error codes that it may have.
func refusalResponses(errorCodes []string) openapi3.ResponseBodies {
	// A slow body is the one refusal whose status is not that of its code.
	codesOf := map[int][]string{http.StatusRequestTimeout: {string(ledger.InvalidRequest)}}
	for _, code := range errorCodes {
		status := ledger.Code(code).Status()
		codesOf[status] = append(codesOf[status], code)
	}
	responses := openapi3.ResponseBodies{}
	for status, refusal := range refusals {
		response := openapi3.NewResponse().
			WithDescription(refusal.meaning + ": `" + strings.Join(codesOf[status], "`, `") + "`.").
			WithContent(content("application/problem+json", ref("Problem")))
		response.Headers = headerRefs()
		if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			response.Headers = headerRefs("Retry-After")
		}
		responses[refusal.name] = &openapi3.ResponseRef{Value: response}
	}
	return responses
}
