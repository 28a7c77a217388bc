package dashboard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFilesAreServedUnderThePolicy(t *testing.T) {
	for _, c := range []struct {
		path, kind string
		status     int
	}{
		{"/", "text/html", http.StatusOK},
		{"/assets/main.js", "javascript", http.StatusOK},
		{"/assets/theme.css", "text/css", http.StatusOK},
		{"/assets/icon.svg", "image/svg+xml", http.StatusOK},
		{"/assets/", "text/plain", http.StatusNotFound},
		{"/assets/missing.js", "text/plain", http.StatusNotFound},
	} {
		reply := httptest.NewRecorder()
		Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, c.path, nil))
		if kind := reply.Header().Get("Content-Type"); reply.Code != c.status || !strings.Contains(kind, c.kind) {
			t.Errorf("%s: %d %s", c.path, reply.Code, kind)
		}
		sent := reply.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(sent, "default-src 'none'") || strings.Contains(sent, "unsafe") {
			t.Errorf("%s: the policy is %q", c.path, sent)
		}
	}
}
