package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Button is one that a reader can click.
type Button struct{ Label, ActionID, BlockID, Value string }

// A node is any block, element or text object that has passed the schema.
type node struct {
	Type     string `json:"type"`
	BlockID  string `json:"block_id"`
	ActionID string `json:"action_id"`
	Value    string `json:"value"`
	Verbatim bool   `json:"verbatim"`
	Optional bool   `json:"optional"`
	URL      string `json:"url"`
	UserID   string `json:"user_id"`
	GroupID  string `json:"usergroup_id"`
	Range    string `json:"range"`

	Text      *node    `json:"text"`
	Label     *node    `json:"label"`
	Hint      *node    `json:"hint"`
	Element   *node    `json:"element"`
	Accessory *node    `json:"accessory"`
	Fields    []node   `json:"fields"`
	Elements  []node   `json:"elements"`
	Rows      [][]node `json:"rows"`

	InitialValue        string `json:"initial_value"`
	InitialDate         string `json:"initial_date"`
	InitialTime         string `json:"initial_time"`
	InitialUser         string `json:"initial_user"`
	InitialConversation string `json:"initial_conversation"`
	InitialOption       *node  `json:"initial_option"`
	InitialOptions      []node `json:"initial_options"`

	literal string
}

// UnmarshalJSON also takes a string, since "text" holds either.
func (n *node) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &n.literal)
	}
	type plain node
	return json.Unmarshal(data, (*plain)(n))
}

func (n *node) String() string {
	if n == nil {
		return ""
	}
	return n.literal + n.Text.String()
}

// A reading is what blocks amount to for those who see them.
type reading struct {
	lines   []string
	buttons []Button
	inputs  []Input
	pings   []string
	hasLink bool

	expanded      int // blocks, once Markdown is expanded
	markdownChars int
	tableChars    int
}

func (r *reading) readBlocks(blocks []node) error {
	seen := map[string]bool{}
	for i, b := range blocks {
		path := fmt.Sprintf("/blocks/%d", i)
		if b.Type != "markdown" && b.BlockID != "" && seen[b.BlockID] {
			return invalid(path, "block_id %q already exists", b.BlockID)
		}
		seen[b.BlockID] = true
		if err := r.readBlock(b, cmp.Or(b.BlockID, fmt.Sprint("auto", i))); err != nil {
			return invalid(path, "%v", err)
		}
	}
	return nil
}

func (r *reading) readBlock(b node, blockID string) error {
	if b.Type == "markdown" {
		return r.readMarkdown(b.String())
	}
	if b.Type == "section" && b.Text == nil && b.Fields == nil {
		return fmt.Errorf("a %s needs text or fields", b.Type)
	}
	r.expanded++
	if b.Element != nil {
		r.inputs = append(r.inputs, readInput(b, blockID))
	}
	for _, row := range b.Rows {
		r.readRow(row)
	}
	actions := map[string]bool{}
	for _, n := range b.parts() {
		if n.ActionID != "" && actions[n.ActionID] {
			return fmt.Errorf("action_id %q already exists", n.ActionID)
		}
		actions[n.ActionID] = true
		r.readElement(n, blockID)
	}
	return nil
}

func (n *node) parts() []node {
	var parts []node
	for _, part := range []*node{n.Label, n.Hint, n.Text, n.Accessory} {
		if part != nil {
			parts = append(parts, *part)
		}
	}
	return slices.Concat(parts, n.Fields, n.Elements)
}

func (r *reading) readElement(n node, blockID string) {
	switch {
	case n.Type == "button":
		r.buttons = append(r.buttons, Button{entities.Replace(n.String()), n.ActionID, blockID, n.Value})
	case n.Type == "plain_text":
		r.lines = append(r.lines, entities.Replace(n.String()))
	case n.Type == "mrkdwn":
		r.readMarkup(n.String(), !n.Verbatim)
	case strings.HasPrefix(n.Type, "rich_text"):
		r.lines = append(r.lines, r.readRichText(n))
	}
}

func (r *reading) readRow(row []node) {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = r.readRichText(cell)
		r.tableChars += length(cells[i])
	}
	r.lines = append(r.lines, strings.Join(cells, " | "))
}

func (r *reading) readRichText(n node) string {
	if target := cmp.Or(n.UserID, n.GroupID, n.Range); target != "" {
		r.ping(target)
		return "@" + target
	}
	r.hasLink = r.hasLink || n.URL != ""
	parts := []string{cmp.Or(n.String(), n.URL)}
	for i, child := range n.Elements {
		if i > 0 && n.Type == "rich_text_list" {
			parts = append(parts, "\n")
		}
		parts = append(parts, r.readRichText(child))
	}
	return strings.Join(parts, "")
}

var (
	entities      = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	mentionToken  = regexp.MustCompile(`<(?:@([UW]\w+)|!(here|channel|everyone)|!subteam\^(\w+))(?:\|[^>]*)?>`)
	bareBroadcast = regexp.MustCompile(`(?:^|[\s(*_~])@(here|channel|everyone)\b`)
)

// readMarkup reads text in which mentions are live; with autoLink, bare ones are too.
func (r *reading) readMarkup(text string, autoLink bool) {
	r.lines = append(r.lines, entities.Replace(text))
	r.scanMarkup(text, autoLink)
}

func (r *reading) scanMarkup(text string, autoLink bool) {
	r.hasLink = r.hasLink || strings.Contains(text, "http://") || strings.Contains(text, "https://")
	for _, m := range mentionToken.FindAllStringSubmatch(text, -1) {
		r.ping(cmp.Or(m[1:]...))
	}
	if autoLink && strings.Contains(text, "@") {
		for _, m := range bareBroadcast.FindAllStringSubmatch(text, -1) {
			r.ping(m[1])
		}
	}
}

func (r *reading) ping(target string) {
	if !slices.Contains(r.pings, target) {
		r.pings = append(r.pings, target)
	}
}
