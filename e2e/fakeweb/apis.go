package fakeweb

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const zonelessISO = "2006-01-02T15:04:05"

func (s *Server) tavily(w http.ResponseWriter, r *http.Request) {
	req := struct {
		Query      string `json:"query"`
		Topic      string `json:"topic"`
		MaxResults int    `json:"max_results"`
	}{Topic: "general", MaxResults: 5}
	err := json.NewDecoder(r.Body).Decode(&req)
	auth := r.Header.Get("Authorization")
	switch {
	case err != nil || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
		s.refuse(w, http.StatusBadRequest, Tavily, "the body must be JSON")
	case auth == "" && r.Header.Get("X-Tavily-Access-Mode") != "keyless":
		s.refuse(w, http.StatusUnauthorized, Tavily, "neither a key nor keyless mode")
	case auth != "" && auth != "Bearer "+TavilyKey:
		writeJSON(w, http.StatusUnauthorized, object{"detail": object{"error": "Invalid key: " + auth}})
	case !fits(req.Query):
		s.refuse(w, http.StatusBadRequest, Tavily, "query must have 1 to 400 characters")
	case !slices.Contains([]string{"general", "news", "finance"}, req.Topic):
		s.refuse(w, http.StatusBadRequest, Tavily, "unknown topic "+req.Topic)
	case req.MaxResults < 0 || req.MaxResults > 20:
		s.refuse(w, http.StatusBadRequest, Tavily, "max_results must be 0 to 20")
	case s.admit(Tavily, kindOf(req.Topic), req.Query):
		writeJSON(w, http.StatusOK, object{"query": req.Query, "answer": nil, "results": s.list(req.MaxResults, func(hit Result) object {
			item := object{"title": hit.Title, "url": hit.URL, "content": hit.Snippet, "raw_content": nil}
			if req.Topic == "news" {
				item["published_date"] = published.Format(http.TimeFormat)
			}
			return item
		})})
	case auth == "":
		writeJSON(w, http.StatusTooManyRequests, object{"error": object{"code": "rate_limited", "message": "Keyless limit reached.", "retry_after_seconds": 60}})
	default:
		writeJSON(w, http.StatusTooManyRequests, object{"detail": object{"error": "Too many requests."}})
	}
}

func (s *Server) brave(w http.ResponseWriter, r *http.Request, kind string) {
	query, key := r.FormValue("q"), r.Header.Get("X-Subscription-Token")
	count, err := strconv.Atoi(cmp.Or(r.FormValue("count"), "20"))
	render := func(hit Result) object {
		item := object{"title": hit.Title, "url": hit.URL, "description": highlight("strong", hit.Snippet)}
		if kind == "news" {
			item["page_age"] = published.Format(zonelessISO)
		}
		return item
	}
	switch {
	case key == "":
		s.refuse(w, http.StatusUnprocessableEntity, Brave, "X-Subscription-Token is missing")
	case key != BraveKey:
		writeJSON(w, http.StatusUnprocessableEntity, object{"type": "ErrorResponse", "error": object{"detail": "Invalid token: " + key}})
	case !fits(query) || len(strings.Fields(query)) > 50:
		s.refuse(w, http.StatusUnprocessableEntity, Brave, "q must have 1 to 400 characters and 50 words at most")
	case err != nil || count < 1 || count > 50 || kind == "web" && count > 20:
		s.refuse(w, http.StatusUnprocessableEntity, Brave, "count is out of range")
	case !s.admit(Brave, kind, query):
		writeJSON(w, http.StatusTooManyRequests, object{"type": "ErrorResponse", "error": object{"detail": "Too many requests."}})
	case kind == "news":
		writeJSON(w, http.StatusOK, object{"type": "news", "results": s.list(count, render)})
	case len(s.results) == 0:
		writeJSON(w, http.StatusOK, object{"type": "search"})
	default:
		writeJSON(w, http.StatusOK, object{"type": "search", "web": object{"results": s.list(count, render)}})
	}
}

func (s *Server) searxng(w http.ResponseWriter, r *http.Request) {
	query, kind := r.FormValue("q"), kindOf(r.FormValue("categories"))
	switch {
	case r.FormValue("format") != "json":
		s.refuse(w, http.StatusForbidden, SearXNG, "format must be json")
	case strings.TrimSpace(query) == "":
		s.refuse(w, http.StatusBadRequest, SearXNG, "q is missing")
	case strings.Contains(" "+query, " !!"):
		w.Header().Set("Location", "/bang")
		s.refuse(w, http.StatusFound, SearXNG, "the query has a bang: "+query)
	case !s.admit(SearXNG, kind, query):
		// It is the engines behind SearXNG that get blocked, and it still answers 200.
		writeJSON(w, http.StatusOK, object{"results": []object{}, "unresponsive_engines": [][]string{{"duckduckgo", "CAPTCHA"}}})
	default:
		writeJSON(w, http.StatusOK, object{"unresponsive_engines": []string{}, "results": s.list(30, func(hit Result) object {
			item := object{"title": hit.Title, "url": hit.URL, "content": hit.Snippet, "publishedDate": nil}
			if kind == "news" {
				item["publishedDate"] = published.Format(zonelessISO)
			}
			return item
		})})
	}
}

func fits(query string) bool {
	return strings.TrimSpace(query) != "" && utf8.RuneCountInString(query) <= 400
}

func kindOf(category string) string {
	if category == "news" {
		return "news"
	}
	return "web"
}
