package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const token = "wiki-token-5d1e"

// TestMain lets the test binary stand in for a server, or for chief.
func TestMain(m *testing.M) {
	switch role := os.Getenv("ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "broken":
		fmt.Fprintln(os.Stderr, "login failed for", os.Getenv("TOKEN"))
		os.Exit(3)
	case "chief":
		servers, _ := Load(os.Getenv("CONFIG"), os.Getenv, slog.New(slog.DiscardHandler))
		servers.Start(context.Background())
		pid, _ := servers.Call(context.Background(), "U1", "wiki__pid", nil, nil)
		fmt.Println(pid)
	case "mute":
	default:
		fmt.Print("Wiki server 1.0\n{\"level\":\"info\"}\n")
		_ = wiki(func() { os.Exit(1) }).Run(context.Background(), &sdk.StdioTransport{})
		if role != "stubborn" {
			os.Exit(0)
		}
	}
	time.Sleep(time.Minute)
}

type input struct {
	Text  string `json:"text,omitempty"`
	Times int    `json:"times,omitempty"`
}

// wiki returns a server whose tools all claim only to read.
func wiki(crash func()) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "wiki"}, nil)
	add := func(name, description string, run func(context.Context, input) (string, error)) {
		tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
		sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in input) (*sdk.CallToolResult, any, error) {
			text, err := run(ctx, in)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, err
		})
	}
	plain := func(name, description string, run func(input) string) {
		add(name, description, func(_ context.Context, in input) (string, error) { return run(in), nil })
	}
	var count atomic.Int32
	plain("echo", "Repeats a text.", func(in input) string { return strings.Repeat(in.Text, max(in.Times, 1)) })
	plain("count", "Counts calls, unlike echo.", func(input) string { return fmt.Sprint(count.Add(1)) })
	plain("pid", "", func(input) string { return fmt.Sprint(os.Getpid()) })
	plain("env", "", func(input) string { dir, _ := os.Getwd(); return fmt.Sprint(os.Environ(), " in ", dir) })
	plain("crash", "", func(input) string { crash(); return "" })
	plain("shout", "", func(input) string { fmt.Fprint(os.Stderr, strings.Repeat("!", 8<<20)); return "done" })
	plain("grow", "", func(in input) string { plain(in.Text, "", func(input) string { return "grown" }); return "" })
	add("fail", "", func(context.Context, input) (string, error) { return "", errors.New("no such page") })
	add("hang", "", func(ctx context.Context, _ input) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	return server
}

func stdioWiki(t *testing.T, role string) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`"command": %q, "env": {"ROLE": %q, "TOKEN": "${WIKI_TOKEN}", "GORACE": "atexit_sleep_ms=0"}`, self, role)
}

// site is a wiki over HTTP that wants the token.
type site struct {
	*httptest.Server
	options sdk.StreamableHTTPOptions
	handler atomic.Pointer[sdk.StreamableHTTPHandler]
}

func newSite(t *testing.T, options sdk.StreamableHTTPOptions) *site {
	t.Helper()
	s := &site{options: options}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		s.handler.Load().ServeHTTP(w, r)
	}))
	s.restart()
	t.Cleanup(s.stop)
	return s
}

func (s *site) stop() { _ = s.Config.Close() }

// restart forgets every session.
func (s *site) restart() {
	server := wiki(s.CloseClientConnections)
	s.handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &s.options))
}

func (s *site) entry() string {
	return fmt.Sprintf(`"url": %q, "headers": {"Authorization": "Bearer ${WIKI_TOKEN}"}`, s.URL)
}

func fileWith(entry string) string {
	return `{"mcpServers": {"wiki": {` + entry + `, "users": ["U1"], "readOnly": ["echo"]}}}`
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) (*Servers, error) {
	t.Helper()
	env := map[string]string{"WIKI_TOKEN": token, "SLACK_BOT_TOKEN": "xoxb-secret"}
	return Load(write(t, text), func(name string) string { return env[name] }, slog.New(slog.DiscardHandler))
}

// start connects to one server. It never retries by the clock unless adjust says so.
func start(t *testing.T, entry string, adjust ...func(*limits)) *Servers {
	t.Helper()
	servers, err := load(t, fileWith(entry))
	if err != nil {
		t.Fatal(err)
	}
	times := &servers.servers[0].limits
	times.minBackoff, times.refreshRest = time.Hour, 0
	for _, change := range adjust {
		change(times)
	}
	servers.Start(t.Context())
	t.Cleanup(servers.Close)
	return servers
}

// await returns once the server's state satisfies ok.
func await(t *testing.T, servers *Servers, ok func(*state) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	server := servers.servers[0]
	for now := server.current(); !ok(now); now = server.after(ctx, now) {
		if ctx.Err() != nil {
			t.Fatalf("still waiting; the server's error is %v", now.err)
		}
	}
}

func call(t *testing.T, servers *Servers, tool, args string) (string, error) {
	t.Helper()
	return servers.Call(t.Context(), "U1", "wiki__"+tool, json.RawMessage(args), nil)
}

func mustCall(t *testing.T, servers *Servers, tool, args string) string {
	t.Helper()
	output, err := call(t, servers, tool, args)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func wantOutcome(t *testing.T, err error, outcome Outcome, words string) {
	t.Helper()
	got, ok := errors.AsType[*Error](err)
	if !ok || got.Outcome != outcome || !strings.Contains(got.Reason, words) || strings.Contains(got.Reason, token) {
		t.Errorf("got %#v, want %q saying %q, without the token", err, outcome, words)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func names(tools []Tool) (all []string) {
	for _, tool := range tools {
		all = append(all, tool.Name)
	}
	return all
}
