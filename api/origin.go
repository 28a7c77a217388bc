package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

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

var (
	crossOrigin    = http.NewCrossOriginProtection()
	errCrossOrigin = ledger.Refuse(ledger.Forbidden, "a service with no API keys refuses requests from web pages of another origin")
)

// checkOrigin keeps web pages away from a service that has no keys. A page can
// make its visitor's browser call loopback, and by pointing its own host name
// there it could read the reply too.
func (s *Server) checkOrigin(r *http.Request) *ledger.Problem {
	switch {
	case s.config.Keys != nil:
		return nil
	case s.config.NoAuth:
		// Any host name goes, and browsers hide replies from other origins
		// themselves. That leaves the writes that a page can send blind.
		if crossOrigin.Check(r) != nil {
			return errCrossOrigin
		}
		return nil
	case !isLoopback(r.Host):
		return ledger.Refuse(ledger.Forbidden, "a service with no API keys answers only to a loopback host name, not %.100q; start it with --api-keys or --no-auth", r.Host)
	case fromElsewhere(r):
		return errCrossOrigin
	default:
		return nil
	}
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if host == "127.0.0.1" || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

func fromElsewhere(r *http.Request) bool {
	for _, origin := range r.Header["Origin"] {
		if _, host, _ := strings.Cut(origin, "://"); !strings.EqualFold(host, r.Host) {
			return true
		}
	}
	for _, site := range r.Header["Sec-Fetch-Site"] {
		if site != "same-origin" && site != "none" {
			// A link may open the dashboard in a window of its own, which the linking page cannot read.
			return r.Method != http.MethodGet || r.URL.Path != "/" || r.Header.Get("Sec-Fetch-Dest") != "document"
		}
	}
	return false
}
