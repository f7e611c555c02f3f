package slack

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"chief/words"
)

// node is any block or element of a message. One of an unknown type is read by the fields that known ones have.
type node struct {
	Type        string `json:"type"`
	Title       markup `json:"title"`
	Subtitle    markup `json:"subtitle"`
	Text        markup `json:"text"`
	Body        markup `json:"body"`
	Description markup `json:"description"`
	AltText     markup `json:"alt_text"`
	Fallback    markup `json:"fallback"`
	Value       markup `json:"value"`
	URL         string `json:"url"`
	Emoji       string `json:"name"`
	User        string `json:"user_id"`
	Channel     string `json:"channel_id"`
	Range       string `json:"range"`
	// Style is a list's name for its markers, and an object on text.
	Style     json.RawMessage `json:"style"`
	Elements  []node          `json:"elements"`
	Fields    []node          `json:"fields"`
	Accessory *node           `json:"accessory"`
	Rows      [][]node        `json:"rows"`
}

// markup is a text, however Slack gives it: as a string, a number or a text object.
type markup string

func (m *markup) UnmarshalJSON(data []byte) error {
	var object node
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(m))
	case '{':
		_ = json.Unmarshal(data, &object) // What could be read of it will do.
		*m = markup(object.markup())
	case '[', 'n': // A list or null says nothing.
	default:
		*m = markup(data)
	}
	return nil
}

var angles = strings.NewReplacer("<", "&lt;", ">", "&gt;")

// markup leaves tables out, since their cells are not for the model.
func (n node) markup() string {
	switch n.Type {
	case "text", "raw_text", "markdown":
		return entities.Replace(string(n.Text))
	case "plain_text":
		return angles.Replace(string(n.Text))
	case "user":
		return "<@" + n.User + ">"
	case "channel":
		return "<#" + n.Channel + ">"
	case "usergroup", "broadcast":
		return "<!" + cmp.Or(n.Range, "group") + ">"
	case "emoji":
		return ":" + n.Emoji + ":"
	case "rich_text_section", "rich_text_quote":
		return markupOf(n.Elements, "")
	case "rich_text_preformatted":
		return "```\n" + markupOf(n.Elements, "") + "\n```"
	case "rich_text_list":
		return n.list()
	case "context", "actions":
		return markupOf(n.Elements, " ")
	case "link", "button", "date":
		return linked(string(cmp.Or(n.Text, n.Fallback)), n.URL)
	}
	text := words.Lines(string(n.Title), string(n.Subtitle), string(n.Text), string(n.Body), string(n.Description), string(n.AltText),
		markupOf(n.Fields, "\n"), markupOf(n.Elements, "\n"))
	if n.Accessory != nil {
		return words.Lines(text, n.Accessory.markup())
	}
	return text
}

func markupOf(nodes []node, separator string) string {
	var parts []string
	for _, n := range nodes {
		if part := n.markup(); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, separator)
}

func linked(label, address string) string {
	if address == "" {
		return label
	}
	return "<" + entities.Replace(address) + "|" + angles.Replace(label) + ">"
}

func (n node) list() string {
	var items []string
	for i, item := range n.Elements {
		marker := "• "
		if string(n.Style) == `"ordered"` {
			marker = strconv.Itoa(i+1) + ". "
		}
		items = append(items, marker+item.markup())
	}
	return words.Lines(items...)
}

// cells are a table's, as plain text.
func (n node) cells() (rows [][]string) {
	for _, row := range n.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.cell()
		}
		rows = append(rows, cells)
	}
	return rows
}

func (n node) cell() string {
	if n.Type == "raw_number" && n.Value != "" {
		return string(n.Value)
	}
	var parts strings.Builder
	for _, element := range n.Elements {
		parts.WriteString(element.cell())
	}
	return cmp.Or(string(n.Text), parts.String(), n.URL)
}
