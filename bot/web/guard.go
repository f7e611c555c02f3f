package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"chief/api"
)

// Nothing is loaded from elsewhere and nothing inline runs, whatever finds its way into the page.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard refuses what another site makes a browser send, and sets the headers that every answer has.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case !s.ownHost(r.Host):
			refuse(w, http.StatusForbidden, "chief does not answer to that host name. If it is the right one, set CHIEF_PUBLIC_URL.")
		case !s.ownOrigin(r):
			refuse(w, http.StatusForbidden, "Requests from other origins are refused.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost keeps out a site that has pointed its own name at this machine. The
// port is not compared, because containers and tunnels change it.
func (s *Server) ownHost(host string) bool {
	name := hostname("//" + host)
	if ip, err := netip.ParseAddr(name); err == nil && (ip.IsLoopback() || s.Addr.Addr().IsUnspecified()) {
		return true
	}
	return name != "" && (name == "localhost" || name == hostname(s.localURL()) ||
		name == hostname("//"+s.Config.HTTPAddr) || name == hostname(s.Config.PublicURL))
}

func hostname(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// ownOrigin is stricter than http.CrossOriginProtection, which lets every GET
// through: another site may link to the page, and do nothing else.
func (s *Server) ownOrigin(r *http.Request) bool {
	switch site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin"); {
	case site == "cross-site" || site == "same-site":
		return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" && !strings.HasPrefix(r.URL.Path, api.Prefix)
	case origin == "":
		return true
	default:
		return origin == "http://"+r.Host || origin == "https://"+r.Host || strings.EqualFold(origin, s.Config.PublicURL)
	}
}
