package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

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
