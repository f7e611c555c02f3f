package fakeweb

import (
	"fmt"
	"hash/crc32"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	challengePage = `<form id="challenge-form" action="//duckduckgo.com/anomaly.js" method="POST">
<div class="anomaly-modal__title">Show that you are a person.</div></form>`
	noResults = `<div class="result result--no-result"><div class="no-results">Nothing matches.</div></div>`
)

var (
	bang   = regexp.MustCompile(`(^|\s)!|^\\`)
	advert = Result{Title: "Sponsored offer", URL: "https://duckduckgo.com/y.js?ad_domain=shop.example", Snippet: "Buy now."}
)

// duckDuckGoAccepts answers a request that DuckDuckGo would not search for.
func (s *Server) duckDuckGoAccepts(w http.ResponseWriter, r *http.Request) bool {
	switch query := r.FormValue("q"); {
	case !strings.HasPrefix(r.UserAgent(), "Mozilla/"):
		s.refuse(w, http.StatusForbidden, DuckDuckGo, "the user agent is not a browser's")
	case strings.TrimSpace(query) == "" || utf8.RuneCountInString(query) >= 500:
		s.refuse(w, http.StatusBadRequest, DuckDuckGo, "q must have 1 to 499 characters")
	case bang.MatchString(query):
		w.Header().Set("Location", "/bang")
		s.refuse(w, http.StatusSeeOther, DuckDuckGo, "the query has a bang: "+query)
	case r.FormValue("s") != "" && r.FormValue("vqd") == "":
		s.refuse(w, http.StatusForbidden, DuckDuckGo, "a later page needs vqd")
	default:
		return true
	}
	return false
}

func (s *Server) duckDuckGoWeb(w http.ResponseWriter, r *http.Request) {
	if !s.duckDuckGoAccepts(w, r) {
		return
	}
	query := r.FormValue("q")
	if !s.admit(DuckDuckGo, "web", query) {
		writeHTML(w, http.StatusAccepted, document("DuckDuckGo", challengePage))
		return
	}
	items := []string{resultMarkup("result--ad", advert, true)}
	for i, result := range s.results[:min(10, len(s.results))] {
		items = append(items, resultMarkup("web-result", result, i%2 == 0))
	}
	if len(s.results) == 0 {
		items = []string{noResults}
	}
	writeHTML(w, http.StatusOK, document(query+" at DuckDuckGo", `<div id="links">`+strings.Join(items, "\n")+`</div>`))
}

// resultMarkup links directly or through the click counter; real pages do both.
func resultMarkup(class string, result Result, counted bool) string {
	href := result.URL
	if counted {
		href = "//duckduckgo.com/l/?uddg=" + url.QueryEscape(href) + "&rut=0f"
	}
	return fmt.Sprintf(`<div class="result %s">
<h2 class="result__title"><a class="result__a" href="%s">%s</a></h2>
<a class="result__snippet" href="%[2]s">%[4]s</a></div>`,
		class, html.EscapeString(href), html.EscapeString(result.Title), highlight("b", result.Snippet))
}

// highlight escapes text and marks its first word.
func highlight(tag, text string) string {
	text = html.EscapeString(text)
	word, _, _ := strings.Cut(text, " ")
	return "<" + tag + ">" + word + "</" + tag + ">" + text[len(word):]
}

// token is tied to the query and the user agent.
func token(r *http.Request) string {
	return fmt.Sprintf("4-%d", crc32.ChecksumIEEE([]byte(r.FormValue("q")+"\n"+r.UserAgent())))
}

func (s *Server) duckDuckGoToken(w http.ResponseWriter, r *http.Request) {
	if s.duckDuckGoAccepts(w, r) {
		writeHTML(w, http.StatusOK, document(r.FormValue("q")+" at DuckDuckGo", `<script>vqd="`+token(r)+`";</script>`))
	}
}

func (s *Server) duckDuckGoNews(w http.ResponseWriter, r *http.Request) {
	switch {
	case !s.duckDuckGoAccepts(w, r):
	case r.FormValue("vqd") != token(r):
		s.refuse(w, http.StatusForbidden, DuckDuckGo, "vqd was not issued for this query and user agent")
	case r.FormValue("o") != "json":
		s.refuse(w, http.StatusBadRequest, DuckDuckGo, "news needs o=json")
	case !s.admit(DuckDuckGo, "news", r.FormValue("q")):
		http.Error(w, "DDG.deep.anomalyDetectionBlock({});", http.StatusForbidden)
	default:
		writeJSON(w, http.StatusOK, object{"results": s.list(30, func(hit Result) object {
			return object{"title": hit.Title, "url": hit.URL, "excerpt": highlight("b", hit.Snippet), "date": published.Unix()}
		})})
	}
}
