package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"chief/core"
	"chief/tools/tokens"
)

const maxArgumentBytes = 256 << 10

// Outcome says what is known about a call that gave no output.
type Outcome string

// The outcomes of a call that gave no output.
const (
	NotSent Outcome = "not sent" // the tool did not run
	Failed  Outcome = "failed"   // the tool said that it failed
	Unknown Outcome = "unknown"  // the tool may or may not have done its work
)

// Error is why a call was refused or gave no output. Reason is bounded and holds no secret.
type Error struct {
	Outcome Outcome
	Reason  string
}

func (e *Error) Error() string { return e.Reason }

func notSent(format string, args ...any) error {
	return &Error{NotSent, fmt.Sprintf(format, args...)}
}

// Check returns the named tool if user may call it with args, and otherwise an *Error.
func (s *Servers) Check(user, name string, args json.RawMessage) (Tool, error) {
	server, err := s.serverOf(user, name)
	if err != nil {
		return Tool{}, err
	}
	tool, err := server.check(name, orEmpty(args))
	return tool.Tool, err
}

// Call checks a call and makes it, at most once. It returns the tool's output as text.
//
// starting, if not nil, runs once the server is connected, just before the request. Its error
// cancels the call and is returned as it is. Every other error is an *Error.
func (s *Servers) Call(ctx context.Context, user, name string, args json.RawMessage, starting func() error) (string, error) {
	server, err := s.serverOf(user, name)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, server.limits.call)
	defer cancel()
	select {
	case server.calls <- struct{}{}:
		defer func() { <-server.calls }()
	case <-ctx.Done():
		return "", notSent("%s is busy with other calls.", server.Name)
	}
	link, err := server.ready(ctx)
	if err != nil {
		return "", server.unreachable(err)
	}
	tool, err := server.check(name, orEmpty(args))
	if err != nil {
		return "", err
	}
	if starting != nil {
		if err := starting(); err != nil {
			return "", err
		}
	}
	text, err := server.send(ctx, link, &sdk.CallToolParams{Name: tool.remoteName, Arguments: orEmpty(args)})
	if now := server.current(); now.link == link && errors.As(context.Cause(link.ctx), new(challenge)) {
		server.after(ctx, now) // So that the caller can see whether it now takes a sign-in.
	}
	return text, err
}

// serverOf treats a server that user may not use like one that does not exist.
func (s *Servers) serverOf(user, name string) (*server, error) {
	for _, server := range s.servers {
		if strings.HasPrefix(name, server.prefix) && server.admits(user) {
			return server, nil
		}
	}
	return nil, noSuchTool(name)
}

func noSuchTool(name string) error { return notSent("There is no connected tool named %.80q.", name) }

func orEmpty(args json.RawMessage) json.RawMessage {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" {
		return json.RawMessage("{}")
	}
	return args
}

func (s *server) unreachable(err error) error {
	return notSent("%s cannot be reached: %s", s.Name, s.describe(err))
}

func (s *server) check(name string, args json.RawMessage) (entry, error) {
	now := s.current()
	tool, ok := now.catalog.find(name)
	switch {
	case !ok && now.err != nil:
		return entry{}, s.unreachable(now.err)
	case !ok:
		return entry{}, noSuchTool(name)
	case len(args) > maxArgumentBytes:
		return entry{}, notSent("The arguments are larger than %d KiB.", maxArgumentBytes>>10)
	}
	if err := validate(tool.rules, args); err != nil {
		return entry{}, notSent("The arguments do not fit %s: %.500s", name, err)
	}
	return tool, nil
}

func (s *server) send(ctx context.Context, link *link, params *sdk.CallToolParams) (string, error) {
	if err := errors.Join(ctx.Err(), context.Cause(link.ctx)); err != nil {
		return "", s.unreachable(err)
	}
	var turnedAway atomic.Pointer[bool]
	ctx, cancel := context.WithCancel(context.WithValue(ctx, turnedAwayKey{}, &turnedAway))
	defer cancel()
	defer context.AfterFunc(link.ctx, cancel)()

	result, err := link.session.CallTool(ctx, params)
	switch {
	case err == nil && result.NeedsInput():
		return "", &Error{Failed, "The tool asked for more input or to be called later, which chief does not support."}
	case err == nil && result.IsError:
		return "", &Error{Failed, s.render(result, maxReasonBytes)}
	case err == nil:
		return s.render(result, maxOutputBytes), nil
	case turnedAway.Load() != nil && *turnedAway.Load():
		core.Nudge(s.recheck)
		return "", s.unreachable(err)
	case answered(err):
		return "", &Error{Failed, s.describe(err)}
	case errors.Is(err, sdk.ErrConnectionClosed) && len(s.calls) == 1:
		link.drop(err) // The session's own end may come too late for the next call.
	}
	core.Nudge(s.recheck)
	return "", &Error{Unknown, fmt.Sprintf("%s gave no complete answer: %s", s.Name, s.describe(cmp.Or(context.Cause(link.ctx), err)))}
}

// answered reports whether err is the server's own answer. Codes from -32099 to -32000 do not
// count: SDKs and proxies use them for timeouts and lost connections.
func answered(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (answer.Code < -32099 || answer.Code > -32000)
}

const (
	maxMessageBytes = 4 << 20 // one message from a server
	maxOutputBytes  = 24_000
	maxReasonBytes  = 1_000
)

// render returns a result as text of about limit bytes at most.
func (s *server) render(result *sdk.CallToolResult, limit int) string {
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, textOf(content))
	}
	text := strings.Join(texts, "\n")
	if result.StructuredContent != nil {
		// Most servers repeat it as JSON text, but some put only a summary there.
		if structured, _ := json.Marshal(result.StructuredContent); !json.Valid([]byte(text)) && !repeats(text, structured) {
			text += "\n" + string(structured)
		}
	}
	text = cmp.Or(strings.TrimSpace(s.secrets.Replace(text)), "[no output]")
	if len(text) > limit {
		return fmt.Sprintf("%s\n[cut: these are the first %d of %d bytes]", clip(text, limit), limit, len(text))
	}
	return text
}

func textOf(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ResourceLink:
		return strings.TrimSpace(c.Name + " " + c.URI)
	case *sdk.ImageContent:
		return "[image omitted]"
	case *sdk.AudioContent:
		return "[audio omitted]"
	case *sdk.EmbeddedResource:
		if c.Resource != nil && c.Resource.Text != "" {
			return c.Resource.Text
		}
	}
	return "[binary content omitted]"
}

// describe fits an error on one line, without any private value from the file.
func (s *server) describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		err = errTooSlow
	} else if unsent, ok := errors.AsType[tokens.Unsent](err); ok {
		err = unsent
	}
	return clip(strings.Join(strings.Fields(s.private.Replace(err.Error())), " "), maxReasonBytes)
}

// clip returns at most limit bytes of text, in whole characters, without keeping the rest alive.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.Clone(strings.ToValidUTF8(text[:limit], ""))
}

// repeats reports whether structured is little more than a wrapper around text.
func repeats(text string, structured []byte) bool {
	quoted, _ := json.Marshal(text)
	return text != "" && len(structured) < len(quoted)+20 && bytes.Contains(structured, quoted)
}
