package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"chief/api"
	"chief/bot/web"
	"chief/e2e/fakeslack"
)

// withoutSlack and withoutModel are settings for a newcomer.
var (
	withoutSlack = settings{"SLACK_BOT_TOKEN": "", "SLACK_APP_TOKEN": "", "SLACK_API_URL": ""}
	withoutModel = settings{"GEMINI_API_KEY": "", "GOOGLE_GEMINI_BASE_URL": ""}
)

// visitor makes HTTP requests to chief, with the same headers each time.
type visitor struct {
	*world
	header http.Header
}

type httpAnswer struct {
	status int
	header http.Header
	body   string
}

var (
	signInLink = regexp.MustCompile(`https?://[^\s/]+(/signin\?code=\w+)`)
	plainHTTP  = &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
)

func (w *world) stranger() visitor { return visitor{w, http.Header{}} }

// linkIn returns a sign-in link, and its path.
func (w *world) linkIn(text string) (link, path string) {
	w.t.Helper()
	found := signInLink.FindStringSubmatch(text)
	if found == nil {
		w.t.Fatalf("no sign-in link in: %s", text)
	}
	return found[0], found[1]
}

// printedLink is the owner's link, which chief prints as it starts.
func (w *world) printedLink() (link, path string) {
	w.t.Helper()
	return w.linkIn(w.out.String())
}

func (w *world) localOwner() visitor {
	w.t.Helper()
	_, path := w.printedLink()
	return w.signInAt(path)
}

func (w *world) member(user fakeslack.User) visitor {
	w.t.Helper()
	_, path := w.linkIn(w.command(user, "web").Text)
	return w.signInAt(path)
}

func (w *world) signInAt(path string) visitor {
	w.t.Helper()
	cookie, _, _ := strings.Cut(w.stranger().fetch("GET "+path, "").header.Get("Set-Cookie"), ";")
	if cookie == "" {
		w.t.Fatal("the link did not sign anyone in")
	}
	return w.stranger().sending("Cookie", cookie)
}

// token returns the visitor as a program with a new token.
func (v visitor) token() visitor {
	v.t.Helper()
	return v.stranger().sending("Authorization", "Bearer "+fetchJSON[web.Token](v, "POST /tokens", `{"name": "test"}`).Secret)
}

func (v visitor) sending(name, value string) visitor {
	v.header = v.header.Clone()
	v.header.Set(name, value)
	return v
}

func (v visitor) begin(route, body string) *http.Response {
	v.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(v.deadline(), method, "http://"+v.app.Addr.String()+path, strings.NewReader(body))
	v.must(err)
	req.Header, req.Host = v.header.Clone(), cmp.Or(v.header.Get("Host"), req.Host)
	req.Header.Set("Content-Type", "application/json")
	resp, err := plainHTTP.Do(req)
	v.must(err)
	return resp
}

// fetch takes a method and a whole path.
func (v visitor) fetch(route, body string) httpAnswer {
	v.t.Helper()
	resp := v.begin(route, body)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	v.must(err)
	return httpAnswer{resp.StatusCode, resp.Header, string(data)}
}

func inAPI(route string) string { return strings.Replace(route, " ", " "+api.Prefix, 1) }

// gets calls the API, and expects a status.
func (v visitor) gets(status int, route, body string) string {
	v.t.Helper()
	got := v.fetch(inAPI(route), body)
	if got.status != status {
		v.t.Fatalf("%s: got status %d, want %d: %.1000s", route, got.status, status, got.body)
	}
	return got.body
}

// fetchJSON calls the API, and expects success.
func fetchJSON[T any](v visitor, route, body string) (out T) {
	v.t.Helper()
	got := v.fetch(inAPI(route), body)
	if got.status >= http.StatusMultipleChoices {
		v.t.Fatalf("%s: got status %d: %.1000s", route, got.status, got.body)
	}
	v.must(json.Unmarshal([]byte(got.body), &out))
	return out
}

func itemsOf[T any](v visitor, path string) []T {
	v.t.Helper()
	return fetchJSON[api.Page[T]](v, "GET "+path, "").Items
}

func (v visitor) toJSON(value any) string {
	data, err := json.Marshal(value)
	v.must(err)
	return string(data)
}

// tell sends a message, and returns the reply with the last part of its answer.
func (v visitor) tell(chat, text string, files ...web.Upload) (web.Reply, web.Message) {
	v.t.Helper()
	reply := fetchJSON[web.Reply](v, "POST /messages", v.toJSON(web.NewMessage{Text: text, Chat: chat, Files: files}))
	if len(reply.Messages) == 0 {
		v.t.Fatalf("%q got no answer: %+v", text, reply)
	}
	return reply, reply.Messages[len(reply.Messages)-1]
}

// eventStream is an open stream of server-sent events.
type eventStream struct {
	v      visitor
	lines  *bufio.Reader
	hangUp func() error
	lastID string
	// seen is every event that has been read.
	seen []web.Event
}

func (v visitor) listen(route, body string) *eventStream {
	v.t.Helper()
	resp := v.begin(inAPI(route), body)
	v.t.Cleanup(func() { resp.Body.Close() })
	equal(v.t, "the stream's type", resp.Header.Get("Content-Type"), "text/event-stream")
	return &eventStream{v: v, lines: bufio.NewReader(resp.Body), hangUp: resp.Body.Close}
}

// next returns the next event, or io.EOF if chief has ended the stream.
func (s *eventStream) next() (e web.Event, err error) {
	for {
		line, err := s.lines.ReadBytes('\n')
		if err != nil {
			return e, err
		}
		if id, ok := bytes.CutPrefix(line, []byte("id: ")); ok {
			s.lastID = strings.TrimSpace(string(id))
		} else if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			s.v.must(json.Unmarshal(data, &e))
			s.seen = append(s.seen, e)
			return e, nil
		}
	}
}

func (s *eventStream) upTo(kind web.EventKind) web.Event {
	s.v.t.Helper()
	for {
		e, err := s.next()
		if err != nil {
			s.v.t.Fatalf("waiting for %s: %v; saw %s", kind, err, s.v.toJSON(s.seen))
		} else if e.Kind == kind {
			return e
		}
	}
}

// ends expects chief to end the stream.
func (s *eventStream) ends() {
	s.v.t.Helper()
	_, err := io.Copy(io.Discard, s.lines)
	s.v.must(err)
}
