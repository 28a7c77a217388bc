package contract

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) {
	openapi3filter.RegisterBodyDecoder("text/html", openapi3filter.PlainBodyDecoder)
	openapi3filter.RegisterBodyDecoder("text/event-stream", openapi3filter.PlainBodyDecoder)
	testbed.Main(m)
}

const (
	currentFile = "../../api/openapi.json"
	// openEnum lists today's values of a string that may gain more.
	openEnum = "x-extensible-enum"
)

func load(text []byte) *openapi3.T { return testbed.MustGet(openapi3.NewLoader().LoadFromData(text)) }

// strictDocument allows no field or value that the document does not name.
// Clients must tolerate those, but the service must not send them unannounced.
func strictDocument() *openapi3.T {
	var root any
	if err := json.Unmarshal(testbed.MustGet(os.ReadFile(currentFile)), &root); err != nil {
		panic(err)
	}
	var tighten func(any)
	tighten = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, item := range node {
				tighten(item)
			}
		case map[string]any:
			for _, value := range node {
				tighten(value)
			}
			if node["properties"] != nil {
				node["additionalProperties"] = false
			}
			if values := node[openEnum]; values != nil {
				node["enum"] = values
			}
		}
	}
	tighten(root)
	return load(testbed.MustGet(json.Marshal(root)))
}

// caller sends requests and checks both sides against the document.
type caller struct {
	t        *testing.T
	url      string
	secret   string
	document *openapi3.T
	router   routers.Router
	// answered holds "operationId status" of each reply so far.
	answered map[string]bool
}

func newCaller(t *testing.T, url, secret string) *caller {
	document := strictDocument()
	return &caller{t, url, secret, document, testbed.MustGet(gorillamux.NewRouter(document)), map[string]bool{}}
}

// call sends "METHOD PATH [KEY]" and returns the body, or a stream's first event.
func (c *caller) call(line, body string, status int) string {
	c.t.Helper()
	words := strings.Fields(line)
	request := func() *http.Request {
		r, err := http.NewRequestWithContext(c.t.Context(), words[0], c.url+words[1], strings.NewReader(body))
		testbed.Must(c.t, err)
		r.Header.Set("Authorization", "Bearer "+c.secret)
		r.Header.Set("Content-Type", "application/json")
		if len(words) > 2 {
			r.Header.Set("Idempotency-Key", words[2])
		}
		return r
	}
	route, parameters, err := c.router.FindRoute(request())
	if err != nil {
		c.t.Fatalf("%s: %v", line, err)
	}
	options := &openapi3filter.Options{
		IncludeResponseStatus: true,
		AuthenticationFunc:    openapi3filter.NoopAuthenticationFunc,
	}
	input := &openapi3filter.RequestValidationInput{
		Request:    request(),
		PathParams: parameters,
		Route:      route,
		Options:    options,
	}
	malformed := status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge
	if err := openapi3filter.ValidateRequest(c.t.Context(), input); (err != nil) != malformed {
		c.t.Errorf("%s %.200s should get %d, but the document's verdict is: %v", line, body, status, err)
	}

	response, err := http.DefaultClient.Do(request())
	if err != nil {
		c.t.Fatalf("%s: %v", line, err)
	}
	defer response.Body.Close()
	reply := c.read(response)
	if response.StatusCode != status {
		c.t.Fatalf("%s: got %s, want %d: %s", line, response.Status, status, reply)
	}
	output := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input,
		Status:                 status,
		Header:                 response.Header,
		Options:                options,
	}
	if err := openapi3filter.ValidateResponse(c.t.Context(), output.SetBodyBytes(reply)); err != nil {
		c.t.Errorf("%s: %v\n%s", line, err, reply)
	}
	c.answered[route.Operation.OperationID+" "+strconv.Itoa(status)] = true
	return string(reply)
}

func (c *caller) read(response *http.Response) []byte {
	if response.Header.Get("Content-Type") != "text/event-stream" {
		return testbed.MustGet(io.ReadAll(response.Body))
	}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			return data
		}
	}
	return nil
}

// refused is call for a request that must get the code.
func (c *caller) refused(line, body string, status int, code string) {
	c.t.Helper()
	if reply := c.call(line, body, status); !strings.Contains(reply, `"code":"`+code+`"`) {
		c.t.Errorf("%s: want %s, got %s", line, code, reply)
	}
}

// mismatch says why the JSON text is not of the named schema.
func (c *caller) mismatch(schema, text string) error {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return err
	}
	return c.document.Components.Schemas[schema].Value.VisitJSON(value, openapi3.EnableJSONSchema2020())
}
