package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestEveryTransport(t *testing.T) {
	transports := map[string]func(*testing.T) string{
		"stdio":     func(t *testing.T) string { return stdioWiki(t, "server") },
		"http":      func(t *testing.T) string { return newSite(t, sdk.StreamableHTTPOptions{}).entry() },
		"json":      func(t *testing.T) string { return newSite(t, sdk.StreamableHTTPOptions{JSONResponse: true}).entry() },
		"stateless": func(t *testing.T) string { return newSite(t, sdk.StreamableHTTPOptions{Stateless: true}).entry() },
	}
	for name, scenario := range map[string]func(*testing.T, *Servers){
		"lists and finds":     listsAndFinds,
		"sends nothing amiss": sendsNothingAmiss,
		"reports outcomes":    reportsOutcomes,
		"bounds output":       boundsOutput,
		"follows changes":     followsChanges,
		"closes during calls": closesDuringCalls,
	} {
		for transport, entry := range transports {
			t.Run(transport+" "+name, func(t *testing.T) {
				t.Parallel()
				scenario(t, start(t, entry(t)))
			})
		}
	}
}

func listsAndFinds(t *testing.T, servers *Servers) {
	equal(t, "status", servers.Status(t.Context()), []Status{{Name: "wiki", Tools: 9}})
	for _, tool := range servers.Tools("U1") {
		equal(t, tool.Name+" only reads", tool.ReadOnly, tool.Name == "wiki__echo")
	}
	equal(t, "found", names(servers.Find("U1", "Echo, please!", 5)), []string{"wiki__echo", "wiki__count"})
	equal(t, "first two", names(servers.Find("U1", "", 2)), []string{"wiki__count", "wiki__crash"})
	equal(t, "a stranger's tools", len(servers.Tools("U2"))+len(servers.Find("U2", "echo", 5)), 0)
}

func sendsNothingAmiss(t *testing.T, servers *Servers) {
	for _, c := range [][4]string{
		{"U2", "wiki__count", "", "no connected tool"},
		{"U1", "wiki__gone", "", "no connected tool"},
		{"U1", "wiki__count", `{"times":"two"}`, "times"},
		{"U1", "wiki__count", `[]`, "not a JSON object"},
		{"U1", "wiki__count", `{"text":"` + strings.Repeat("x", maxArgumentBytes) + `"}`, "larger"},
	} {
		_, err := servers.Call(t.Context(), c[0], c[1], []byte(c[2]), func() error { return errors.New("started") })
		wantOutcome(t, err, NotSent, c[3])
		_, err = servers.Check(c[0], c[1], []byte(c[2]))
		wantOutcome(t, err, NotSent, c[3])
	}
	withdrawn := errors.New("withdrawn")
	_, err := servers.Call(t.Context(), "U1", "wiki__count", nil, func() error { return withdrawn })
	equal(t, "withdrawn", errors.Is(err, withdrawn), true)
	equal(t, "calls that arrived", mustCall(t, servers, "count", "null"), "1")
}

func reportsOutcomes(t *testing.T, servers *Servers) {
	_, err := call(t, servers, "fail", "")
	wantOutcome(t, err, Failed, "no such page")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = servers.Call(ctx, "U1", "wiki__hang", nil, func() error { time.AfterFunc(200*time.Millisecond, cancel); return nil })
	wantOutcome(t, err, Unknown, "wiki")

	_, err = call(t, servers, "crash", "")
	wantOutcome(t, err, Unknown, "wiki")
	recovers(t, servers)
}

// recovers allows for one call that meets the dying connection.
func recovers(t *testing.T, servers *Servers) {
	t.Helper()
	_, _ = call(t, servers, "pid", "")
	equal(t, "output afterwards", mustCall(t, servers, "echo", `{"text":"back"}`), "back")
}

func boundsOutput(t *testing.T, servers *Servers) {
	equal(t, "token", mustCall(t, servers, "echo", `{"text":"is `+token+`"}`), "is [redacted]")
	output := mustCall(t, servers, "echo", `{"text":"李..x.","times":10000}`)
	if len(output) > maxOutputBytes+100 || !utf8.ValidString(output) || !strings.HasSuffix(output, "of 70000 bytes]") {
		t.Errorf("got %d bytes, ending %q", len(output), output[len(output)-60:])
	}
	_, err := call(t, servers, "echo", fmt.Sprintf(`{"text":"x","times":%d}`, maxMessageBytes+1))
	wantOutcome(t, err, Unknown, "wiki")
	recovers(t, servers)
}

func followsChanges(t *testing.T, servers *Servers) {
	mustCall(t, servers, "grow", `{"text":"pages.create"}`)
	await(t, servers, func(s *state) bool { return len(s.catalog.tools) == 10 })
	name := servers.Find("U1", "create page", 1)[0].Name
	equal(t, "output", mustCall(t, servers, strings.TrimPrefix(name, "wiki__"), ""), "grown")
}

func closesDuringCalls(t *testing.T, servers *Servers) {
	_, err := servers.Call(t.Context(), "U1", "wiki__hang", nil, func() error { time.AfterFunc(200*time.Millisecond, servers.Close); return nil })
	wantOutcome(t, err, Unknown, "wiki")
	servers.Close()
	_, err = call(t, servers, "echo", "")
	wantOutcome(t, err, NotSent, "not connected")
}

func TestAChildGetsNoneOfChiefsSettings(t *testing.T) {
	t.Setenv("GEMINI_API_KEY", "chiefs-own")
	servers := start(t, stdioWiki(t, "server"))
	env := mustCall(t, servers, "env", "")
	here, _ := os.Getwd()
	for text, want := range map[string]bool{"PATH=": true, "TOKEN=[redacted]": true, "chiefs-own": false, " in " + here: false} {
		equal(t, text, strings.Contains(env, text), want)
	}
}

func TestAFloodOfLogsIsNotKept(t *testing.T) {
	servers := start(t, stdioWiki(t, "server"))
	equal(t, "output", mustCall(t, servers, "shout", ""), "done")
	child := servers.servers[0].current().link.child
	servers.Close()
	equal(t, "bytes kept", len(child.stderr), stderrBytes)
}

func TestAServerThatIsDownSaysWhy(t *testing.T) {
	site := newSite(t, sdk.StreamableHTTPOptions{})
	redirect := httptest.NewServer(http.RedirectHandler(site.URL, http.StatusTemporaryRedirect))
	t.Cleanup(redirect.Close)
	for words, entry := range map[string]string{
		"status 3; it last wrote: login failed for [redacted]": stdioWiki(t, "broken"),
		`check "command"`: `"command": "./absent"`,
		"Unauthorized":    fmt.Sprintf(`"url": "%s/?key=%s"`, site.URL, token),
		"redirects":       strings.Replace(site.entry(), site.URL, redirect.URL+"/?key="+token, 1),
	} {
		servers := start(t, entry)
		equal(t, "status says "+words, strings.Contains(fmt.Sprint(servers.Status(t.Context())[0].Err), words), true)
		_, err := call(t, servers, "echo", "")
		wantOutcome(t, err, NotSent, words)
	}
}

func TestASilentServerHoldsNothingUp(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(silent.Close)
	for _, entry := range []string{stdioWiki(t, "mute"), fmt.Sprintf(`"url": %q`, silent.URL)} {
		servers := start(t, entry, func(l *limits) { l.connect = 50 * time.Millisecond })
		equal(t, "tools", servers.Tools("U1"), nil)
		equal(t, "status", fmt.Sprint(servers.Status(t.Context())[0].Err), errTooSlow.Error())
	}
}

func TestACrashedServerComesBackByItself(t *testing.T) {
	servers := start(t, stdioWiki(t, "server"), func(l *limits) { l.minBackoff = time.Millisecond })
	mustCall(t, servers, "pid", "")
	first := servers.servers[0].current().link
	_, _ = call(t, servers, "crash", "")
	equal(t, "tools meanwhile", len(servers.Tools("U1")), 9)
	await(t, servers, func(s *state) bool { return s.link != nil && s.link != first })
}

func TestARestartOrOutageLeavesNoDoubt(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		site := newSite(t, sdk.StreamableHTTPOptions{Stateless: stateless})
		servers := start(t, site.entry())
		mustCall(t, servers, "count", "")
		site.restart()
		equal(t, "calls since the restart", mustCall(t, servers, "count", ""), "1")
		site.stop()
		http.DefaultTransport.(*http.Transport).CloseIdleConnections()
		_, err := call(t, servers, "count", "")
		wantOutcome(t, err, NotSent, "cannot be reached")
	}
}
