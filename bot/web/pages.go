package web

import (
	"embed"
	"net/http"

	swagger "github.com/swaggest/swgui/v5/static"
)

//go:embed static
var static embed.FS

// addPages serves the page and Swagger UI. Neither holds anything of anyone's: they get it from the API.
func addPages(routes *http.ServeMux) {
	for pattern, name := range map[string]string{"GET /{$}": "static/page.html", "GET /docs": "static/docs.html"} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, name) })
	}
	routes.Handle("GET /docs/{$}", http.RedirectHandler("/docs", http.StatusMovedPermanently))
	routes.Handle("GET /static/", http.FileServerFS(static))
	for name, kind := range map[string]string{"swagger-ui-bundle.js": "text/javascript", "swagger-ui.css": "text/css"} {
		routes.HandleFunc("GET /docs/"+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind+"; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip") // That is how the library keeps them, and every browser takes it.
			http.ServeFileFS(w, r, swagger.FS, name+".gz")
		})
	}
}
