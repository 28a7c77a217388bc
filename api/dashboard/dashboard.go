// Package dashboard serves the web dashboard from files embedded in the
// binary. The page holds no data of its own: it reads the public API, with the
// key that its user gives.
package dashboard

import (
	"embed"
	"net/http"
)

//go:embed index.html assets/*.js assets/*.css assets/*.svg
var files embed.FS

// policy allows only our own files and API. Trusted Types make the browser
// refuse any string as markup, so a slip in our scripts cannot run users' text.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the page at / and its files under /assets/.
func Handler() http.Handler {
	server := http.FileServerFS(files)
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", server)
	mux.Handle("GET /assets/{file}", server)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		// After an upgrade, a cached module must not meet a newer one.
		header.Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}
