package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/cors"

	"github.com/hotledger/hotledger/ledger"
)

const allowOriginHeader = "Access-Control-Allow-Origin"

// allowOrigins is the middleware that lets pages of these origins read with a token.
func allowOrigins(origins []string) func(http.Handler) http.Handler {
	return cors.Handler(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead},
		AllowedHeaders: []string{
			"Authorization", "Content-Type", "Cache-Control", "Last-Event-ID",
			echoHeader, callersIDHeader,
		},
		ExposedHeaders: []string{"Retry-After", echoHeader, requestIDHeader},
		MaxAge:         600,
	})
}

// CheckCORSOrigin refuses an origin that no browser would send, and so would never match.
func CheckCORSOrigin(origin string) error {
	if origin == "*" {
		return nil
	}
	u, err := url.Parse(strings.Replace(origin, "://*.", "://any.", 1))
	hasMoreThanAHost := strings.Count(origin, "/") != 2 || strings.ContainsAny(origin, "@?#")
	if err != nil || hasMoreThanAHost || u.Hostname() == "" || strings.Contains(u.Host, "*") {
		const examples = "https://app.example.com or https://*.example.com"
		return fmt.Errorf("%q is not an origin such as %s, with no path", origin, examples)
	}
	if u.Scheme == "https" && u.Port() == "443" || u.Scheme == "http" && u.Port() == "80" {
		return fmt.Errorf("%q has its scheme's own port, which browsers leave out", origin)
	}
	return nil
}

// guardOrigin is the middleware that applies checkOrigin.
func (s *Server) guardOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if problem := s.checkOrigin(r); problem != nil {
			s.refuse(w, r, problem)
			return
		}
		next.ServeHTTP(w, r)
	})
}

const howToOpen = "start it with --api-keys or --no-auth"

var (
	crossOrigin    = http.NewCrossOriginProtection()
	errCrossOrigin = ledger.Refuse(ledger.Forbidden,
		"a service with no API keys refuses requests from web pages of another origin")
	errForwarded = ledger.Refuse(ledger.Forbidden,
		"a service with no API keys refuses requests that a proxy forwarded; "+howToOpen)
)

// checkOrigin keeps proxies and web pages away from a service with no keys. A page can
// make its visitor's browser call loopback, and by pointing its own host name
// there it could read the reply too.
func (s *Server) checkOrigin(r *http.Request) *ledger.Problem {
	switch {
	case s.config.NoAuth:
		// Any host name is allowed, and browsers hide a reply from a page of another
		// origin. That leaves only the writes, which a page can send without seeing the reply.
		if crossOrigin.Check(r) != nil {
			return errCrossOrigin
		}
		return nil
	case !isLoopback(r.Host):
		return ledger.Refuse(ledger.Forbidden,
			"a service with no API keys answers only to a loopback host name, not %.100q; %s", r.Host, howToOpen)
	case isForwarded(r):
		return errForwarded
	case isFromOtherSite(r):
		return errCrossOrigin
	default:
		return nil
	}
}

// isForwarded reports whether a proxy has marked the request. Its host name then
// proves nothing, because a proxy passes on whichever one its caller sent.
func isForwarded(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return true
		}
	}
	return false
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if host == "127.0.0.1" || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

func hasOtherOrigin(r *http.Request) bool {
	return slices.ContainsFunc(r.Header["Origin"], func(origin string) bool {
		_, host, _ := strings.Cut(origin, "://")
		return !strings.EqualFold(host, r.Host)
	})
}

func isFromOtherSite(r *http.Request) bool {
	if hasOtherOrigin(r) {
		return true
	}
	for _, site := range r.Header["Sec-Fetch-Site"] {
		if site != "same-origin" && site != "none" {
			// A link may open the dashboard in a window of its own, which the linking page cannot read.
			opensWindow := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
			return !opensWindow || r.URL.Path != "/"
		}
	}
	return false
}
