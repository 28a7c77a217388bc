package openapi

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/declared"
)

// operation describes one route.
func operation[H any](s *schemas, r *declared.Route[H]) *openapi3.Operation {
	o := &openapi3.Operation{
		OperationID: r.ID,
		Tags:        []string{r.Tag},
		Summary:     r.Summary,
		Description: r.Description,
		Responses:   openapi3.NewResponsesWithCapacity(0),
	}
	if r.Role == declared.Anyone {
		o.Security = &openapi3.SecurityRequirements{}
	} else {
		o.Extensions = map[string]any{"x-role": r.Role.String()}
	}
	if strings.Contains(r.Path, "{id}") {
		id := openapi3.NewPathParameter("id").WithDescription("The account.")
		id.Schema = inDocument(ref("AccountId"))
		o.AddParameter(id)
	}
	for _, p := range r.Parameters {
		o.AddParameter(s.parameter(p))
	}
	switch {
	case r.Operation != nil:
		o.RequestBody = requestBody(ref(camelCase(r.Operation.Type) + "Request"))
	case r.Body != nil:
		body := s.of(r.Body, sent)
		if r.Method == http.MethodPatch {
			s.allowNulls(body)
		}
		o.RequestBody = requestBody(body)
	}
	for _, reply := range r.Replies {
		o.AddResponse(reply.Status, s.response(reply))
	}
	for _, status := range refusalsOf(r) {
		shared := &openapi3.ResponseRef{Ref: "#/components/responses/" + refusals[status].name}
		o.Responses.Set(strconv.Itoa(status), shared)
	}
	return o
}

// refusalsOf adds to a route's own statuses those that its role, path and method imply.
func refusalsOf[H any](r *declared.Route[H]) []int {
	statuses := append(slices.Clone(r.Refusals), http.StatusForbidden)
	if r.Role != declared.Anyone {
		statuses = append(statuses, http.StatusUnauthorized, http.StatusServiceUnavailable)
	}
	if strings.HasPrefix(r.Path, "/v1/") {
		statuses = append(statuses, http.StatusBadRequest)
	}
	if strings.Contains(r.Path, "{id}") {
		statuses = append(statuses, http.StatusNotFound)
	}
	if r.Method != http.MethodGet {
		statuses = append(statuses,
			http.StatusRequestTimeout, http.StatusRequestEntityTooLarge, http.StatusGatewayTimeout)
	}
	return statuses
}

func requestBody(body *schema) *openapi3.RequestBodyRef {
	required := openapi3.NewRequestBody().WithRequired(true)
	return &openapi3.RequestBodyRef{Value: required.WithJSONSchemaRef(inDocument(body))}
}

func (s *schemas) parameter(p declared.Parameter) *openapi3.Parameter {
	f := p.Field()
	value := s.applyTags(s.shapeOf(f.Type, sent), f, sent)
	if f.Default.IsValid() {
		value.Default = f.Default.Interface()
	}
	parameter := openapi3.NewQueryParameter(p.Name)
	if p.Header {
		parameter = openapi3.NewHeaderParameter(p.Name)
	}
	parameter.Schema = inDocument(value)
	return parameter.WithDescription(p.Description).WithRequired(f.Required)
}
