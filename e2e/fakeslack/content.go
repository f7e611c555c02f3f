package fakeslack

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Characters in one message.
const (
	maxText     = 4000
	maxMarkdown = 12_000
	maxTables   = 10_000
)

// content is the part of a message that an edit replaces.
type content struct {
	fallback    string
	blocks      json.RawMessage
	attachments json.RawMessage

	text    string
	buttons []Button
	pings   []string
	hasLink bool
}

func readContent(c Call) (content, error) {
	fallback := c.Param("text")
	blocks, err := parseBlocks(c.Param("blocks"))
	if err != nil {
		return content{}, err
	}
	if markdown := c.Param("markdown_text"); markdown != "" {
		if fallback != "" || len(blocks) > 0 {
			return content{}, misuse("markdown_text_conflict", "markdown_text comes with text or blocks")
		}
		blocks = []json.RawMessage{markdownBlock(markdown)}
	}
	body, err := compose(fallback, blocks, c.flag("link_names") || c.Param("parse") == "full")
	if err != nil {
		return content{}, err
	}
	if raw := c.Param("attachments"); raw != "" && raw != "[]" && raw != "null" {
		body.attachments = json.RawMessage(raw)
		if err := list(1, 100, anything)("/attachments", body.attachments); err != nil {
			return content{}, misuse("invalid_attachments", "%v", err)
		}
	}
	if strings.TrimSpace(fallback) == "" && len(blocks) == 0 && body.attachments == nil {
		return content{}, misuse("no_text", "the message is empty")
	}
	return body, nil
}

// readShortContent is for the methods that refuse a long text, where chat.postMessage splits it.
func readShortContent(c Call) (content, error) {
	if n := length(c.Param("text")); n > maxText {
		return content{}, misuse("msg_too_long", "text of %d characters", n)
	}
	return readContent(c)
}

func parseBlocks(raw string) ([]json.RawMessage, error) {
	var blocks []json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(raw, "null")), &blocks); err != nil {
		return nil, misuse("invalid_blocks_format", "%v", err)
	}
	return blocks, nil
}

type textBlock struct {
	Type     string      `json:"type"`
	Text     string      `json:"text,omitempty"`
	Elements []textBlock `json:"elements,omitempty"`
}

func markdownBlock(text string) json.RawMessage {
	return encode(textBlock{Type: "markdown", Text: text})
}

func textContent(text string, autoLink bool) content {
	var r reading
	r.scanMarkup(text, autoLink)
	return content{fallback: text, text: entities.Replace(text), pings: r.pings, hasLink: r.hasLink}
}

// compose checks blocks against the schema and the limits of one message.
func compose(fallback string, blocks []json.RawMessage, autoLink bool) (content, error) {
	body := textContent(fallback, autoLink)
	if len(blocks) == 0 {
		return body, nil
	}
	raw := encode(blocks)
	r := reading{pings: body.pings, hasLink: body.hasLink}
	var nodes []node
	err := cmp.Or(messageBlocks("/blocks", raw), json.Unmarshal(raw, &nodes))
	if err == nil {
		err = r.readBlocks(nodes)
	}
	switch {
	case err != nil:
		return content{}, misuse("invalid_blocks", "%v", err)
	case r.markdownChars > maxMarkdown:
		return content{}, misuse("msg_blocks_too_long", "%d characters of Markdown", r.markdownChars)
	case r.tableChars > maxTables:
		return content{}, misuse("invalid_blocks", "%d characters in tables", r.tableChars)
	case r.expanded > maxMessageBlocks:
		return content{}, errTooManyBlocks
	}
	return content{
		fallback: fallback, blocks: storedBlocks(blocks, nodes),
		text: strings.Join(r.lines, "\n"), buttons: r.buttons, pings: r.pings, hasLink: r.hasLink,
	}, nil
}

var errTooManyBlocks = misuse("invalid_blocks", "no more than 50 items allowed once Markdown is expanded [json-pointer:/blocks]")

// storedBlocks turns Markdown into rich text, since Slack never gives a markdown block back.
func storedBlocks(blocks []json.RawMessage, nodes []node) json.RawMessage {
	stored := make([]json.RawMessage, len(blocks))
	for i, n := range nodes {
		stored[i] = blocks[i]
		if n.Type == "markdown" {
			section := textBlock{Type: "rich_text_section", Elements: []textBlock{{Type: "text", Text: n.String()}}}
			stored[i] = encode(textBlock{Type: "rich_text", Elements: []textBlock{section}})
		}
	}
	return encode(stored)
}
