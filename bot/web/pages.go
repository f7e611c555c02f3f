package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"

	swagger "github.com/swaggest/swgui/v5/static"
)

//go:embed static
var static embed.FS

// edition names the content of the static files. Under it a browser may keep them, which spares each visit some fifty requests.
var edition = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(static, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := static.ReadFile(path) // A folder has none.
		sum.Write(append([]byte(path), content...))
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:8])
})

// addPages serves the page and Swagger UI. Neither holds anything of anyone's: they get it from the API.
func addPages(routes *http.ServeMux) {
	for pattern, name := range map[string]string{"GET /{$}": "static/page.html", "GET /docs": "static/docs.html"} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			page, _ := static.ReadFile(name) // It is built in.
			_, _ = w.Write(bytes.ReplaceAll(page, []byte(`"/static/`), []byte(`"/editions/`+edition()+`/static/`)))
		})
	}
	routes.Handle("GET /docs/{$}", http.RedirectHandler("/docs", http.StatusMovedPermanently))
	routes.Handle("GET /static/", http.FileServerFS(static))
	routes.HandleFunc("GET /editions/{edition}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("edition") == edition() { // During an upgrade, replicas differ.
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, static, r.PathValue("file"))
	})
	for name, kind := range map[string]string{"swagger-ui-bundle.js": "text/javascript", "swagger-ui.css": "text/css"} {
		routes.HandleFunc("GET /docs/"+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind+"; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip") // That is how the library keeps them, and every browser takes it.
			http.ServeFileFS(w, r, swagger.FS, name+".gz")
		})
	}
}
