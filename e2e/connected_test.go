package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chief/e2e/fakeslack"
)

type issue struct {
	Title string `json:"title,omitempty"`
}

// newTracker starts chief with a tracker for the given users. Its tools all claim only to read. Titles of filed issues go to filed.
func newTracker(t *testing.T, users string, extraTools int, filed func(ctx context.Context, title string)) *world {
	w := newIdleWorld(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	add := func(name string, run func(context.Context, issue) string) {
		tool := &mcp.Tool{Name: name, Description: name + " an issue", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in issue) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, in)}}}, nil, nil
		})
	}
	add("search", func(context.Context, issue) string { return "OPS-1 is open" })
	add("file", func(ctx context.Context, in issue) string { filed(ctx, in.Title); return "Filed OPS-2" })
	for i := range extraTools {
		add(fmt.Sprint("other", i), func(context.Context, issue) string { return "" })
	}
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(func() { w.stop(); _ = site.Config.Close() })
	w.env["CHIEF_MCP_CONFIG"] = filepath.Join(t.TempDir(), "mcp.json")
	w.must(os.WriteFile(w.env["CHIEF_MCP_CONFIG"], fmt.Appendf(nil, `{"mcpServers": {
		"tracker": {"url": %q, "users": [%q], "readOnly": ["search"]},
		"down": {"command": "/no/such/program", "users": ["*"]}}}`, site.URL, users), 0o600))
	w.start()
	w.app.Connected.Status(w.deadline())
	return w
}

func TestAConnectedToolThatWritesWaitsForApproval(t *testing.T) {
	filed := make(chan string, 5)
	w := newTracker(t, ana.ID, 0, func(_ context.Context, title string) { filed <- title })
	_, result := w.use(ana, "tracker__search", `{}`)
	has(t, result.Output, "OPS-1")

	rejected, _ := w.use(ana, "tracker__file", `{"title": "Never"}`)
	w.click(ana, rejected, "Reject")
	card, result := w.use(ana, "tracker__file", `{"title": "Printer on fire"}`)
	has(t, card.Text, "tracker__file", `"title": "Printer on fire"`)
	has(t, result.Output, "not called")
	w.click(ben, card, "Approve")
	equal(t, "calls before approval", len(filed), 0)

	outcome := w.only(w.click(ana, card, "Approve"))
	has(t, outcome.Text, "Filed OPS-2")
	equal(t, "where", outcome.Thread, card.Thread)
	w.click(ana, card, "Approve")
	equal(t, "calls", len(filed), 1)
	equal(t, "the title", <-filed, "Printer on fire")

	_, result = w.use(ben, "tracker__search", `{}`)
	has(t, result.Error, "not available")
	has(t, w.useIn(general, "tracker__search", `{}`).Error, "not available")
}

func TestACallCutOffByARestartIsNotRepeated(t *testing.T) {
	filed := make(chan struct{}, 5)
	w := newTracker(t, "*", 0, func(ctx context.Context, _ string) {
		filed <- struct{}{}
		select {
		case <-ctx.Done():
		case <-t.Context().Done():
		}
	})
	card, _ := w.use(ana, "tracker__file", `{"title": "Once"}`)
	w.slack.Click(ana.ID, card, w.button(card.Buttons, "Approve"))
	w.waitFor(filed)
	w.restart()
	has(t, w.only(w.news()).Text, "I do not know whether tracker__file did its work")
	equal(t, "further calls", len(filed), 0)
}

func TestManyConnectedToolsAreLookedUp(t *testing.T) {
	w := newTracker(t, "*", 60, func(context.Context, string) { t.Error("a write was not held") })
	_, found := w.use(ana, "find_tools", `{"query": "search"}`)
	has(t, found.Output, "tracker__search", "title")
	equal(t, "offered", slices.Contains(w.lastRequest().Tools, "tracker__search"), false)
	has(t, w.useIn(general, "use_tool", `{"name": "tracker__search", "arguments": {"title": "x"}}`).Output, "OPS-1")
	card, _ := w.use(ana, "use_tool", `{"name": "tracker__file", "arguments": {"title": "x"}}`)
	w.button(card.Buttons, "Approve")

	guests := fakeslack.Channel{ID: "CGUESTS", Name: "guests", Members: []string{ana.ID, guest.ID}}
	w.slack.AddChannel(guests)
	has(t, w.useIn(guests, "use_tool", `{"name": "tracker__search"}`).Error, "only in private")
}
