package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Caller sends each request to one instance, once.
type Caller struct {
	URL string
	// Ack, if set, overrides the instance's default.
	Ack string
}

var transport = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// Reply is an answer: an operation's result, an account or a problem.
type Reply struct {
	Figures
	// Status is 0 when no answer came; Body then says why.
	Status int    `json:"-"`
	Body   string `json:"-"`
	// Ack is the ack that was given.
	Ack string `json:"-"`

	// Code is a problem's code, or a suspense item's.
	Code     string  `json:"code"`
	Replayed bool    `json:"replayed"`
	Shard    *int    `json:"shard"`
	Results  []Reply `json:"results"`
	Error    *struct {
		Status int
		Code   string
	} `json:"error"`

	SettingsVersion int64 `json:"settings_version"`

	Account  string `json:"account"`
	Reserved int64  `json:"reserved"`
	Lapsed   int64  `json:"lapsed"`
	Grants   []struct {
		Account, Grant string
		Amount         int64
	} `json:"grants"`
}

// OK reports a success.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// InDoubt reports that the request may or may not have been applied.
func (r Reply) InDoubt() bool { return r.Status == 0 || r.Status == http.StatusGatewayTimeout }

// Answered reports a success or a refusal, as opposed to a reason to try again.
func (r Reply) Answered() bool { return !r.InDoubt() && r.Status != http.StatusServiceUnavailable }

func (r Reply) String() string { return fmt.Sprintf("%d %s", r.Status, r.Body) }

// Send sends an operation.
func (c Caller) Send(op Op) Reply {
	path, key := "/v1/accounts/"+op.Account+"/"+op.Type+"s", op.Key
	op.Type, op.Account, op.Key = "", "", ""
	return c.Do(http.MethodPost, path, key, op)
}

// Batch sends operations together. Each result is shaped as a reply of its own.
func (c Caller) Batch(atomic bool, ops any) Reply {
	reply := c.Do(http.MethodPost, "/v1/batch", "", map[string]any{"atomic": atomic, "operations": ops})
	var texts struct{ Results []json.RawMessage }
	// A body that is no JSON has no results.
	_ = json.Unmarshal([]byte(reply.Body), &texts)
	for i := range reply.Results {
		result := &reply.Results[i]
		result.Status, result.Body = http.StatusCreated, string(texts.Results[i])
		if result.Error != nil {
			result.Status, result.Code = result.Error.Status, result.Error.Code
		}
	}
	return reply
}

// Create creates an account.
func (c Caller) Create(spec Spec) Reply { return c.Do(http.MethodPost, "/v1/accounts", "", spec) }

// Patch replaces one setting.
func (c Caller) Patch(id, setting string, value any) Reply {
	return c.Do(http.MethodPatch, "/v1/accounts/"+id, "", map[string]any{setting: value})
}

// ChangePlan replaces the allowance of an account whose settings have some version.
func (c Caller) ChangePlan(id string, plan *Allowance, settingsVersion int64) Reply {
	body := map[string]any{"allowance": plan, "settings_version": settingsVersion}
	return c.Do(http.MethodPatch, "/v1/accounts/"+id, "", body)
}

// Read reads an account.
func (c Caller) Read(id string) Reply { return c.Get("/v1/accounts/" + id) }

// Get reads a path.
func (c Caller) Get(path string) Reply { return c.Do(http.MethodGet, path, "", nil) }

// Do sends a request, with an idempotency key and a JSON body if they are given.
func (c Caller) Do(method, path, key string, body any) Reply {
	reply, err := c.do(method, path, key, body)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	return reply
}

func (c Caller) do(method, path, key string, body any) (reply Reply, err error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return reply, err
		}
	}
	request, err := http.NewRequest(method, c.URL+path, &payload)
	if err != nil {
		return reply, err
	}
	// net/http silently resends a request that has an Idempotency-Key and a
	// body it can rewind, which would hide a doubt from the tests.
	request.GetBody = nil
	headers := map[string]string{"Content-Type": "application/json", "Idempotency-Key": key, "Hotledger-Ack": c.Ack}
	for header, value := range headers {
		if value != "" {
			request.Header.Set(header, value)
		}
	}
	response, err := transport.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && bytes.HasPrefix(text, []byte("{")) {
		err = json.Unmarshal(text, &reply)
	}
	reply.Status = response.StatusCode
	reply.Body = string(text)
	reply.Ack = response.Header.Get("Hotledger-Ack")
	reply.Replayed = response.Header.Get("Idempotent-Replayed") == "true"
	return reply, err
}

// CloseConnections closes those that no request is using.
func CloseConnections() { transport.CloseIdleConnections() }
