package slack

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chief/storage/ledger"
	"chief/words"
)

// The one reader of messages, wherever they come from. It gives what a person sees in one, in Slack's markup.

// posted is a message, in an event or in a history.
type posted struct {
	carried
	Subtype  string `json:"subtype"`
	User     anyID  `json:"user"`
	BotID    string `json:"bot_id"`
	TS       string `json:"ts"`
	Thread   string `json:"thread_ts"`
	ClientID string `json:"client_msg_id"`
	Text     string `json:"text"`
	Edited   *struct {
		TS string `json:"ts"`
	} `json:"edited"`
	ReplyCount  int    `json:"reply_count"`
	LatestReply string `json:"latest_reply"`
	Metadata    struct {
		Type    string `json:"event_type"`
		Payload struct {
			ID string `json:"id"`
		} `json:"event_payload"`
	} `json:"metadata"`
}

func (m posted) isReply() bool { return m.Thread != "" && m.Thread != m.TS }

// isTombstone reports whether this is what is left of a deleted message that has replies.
func (m posted) isTombstone() bool { return m.Subtype == "tombstone" }

func (m posted) at(channel string) spot { return spot{channel, m.TS, m.Thread} }

func (m posted) byPerson() bool { return m.BotID == "" && m.User != "" }

// carried is what a message holds besides its text.
type carried struct {
	searchPass
	Username string `json:"username"`
	App      struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	Files       lenient[file]       `json:"files"`
	Blocks      lenient[node]       `json:"blocks"`
	Attachments lenient[attachment] `json:"attachments"`
}

// lenient is a list in which a value of an unexpected type costs only itself.
type lenient[T any] []T

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	_ = json.Unmarshal(data, &items) // What is no list holds nothing.
	*l = nil
	for _, raw := range items {
		var item T
		if readable(json.Unmarshal(raw, &item)) {
			*l = append(*l, item)
		}
	}
	return nil
}

// readable reports whether decoding has lost no more than some values of unexpected types.
func readable(err error) bool {
	_, partly := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || partly
}

// seen is the message's own text. With blocks, its text is what a notification shows, and may say less than they do, or more.
func (m posted) seen() string {
	blocks := m.Blocks
	if m.BotID == "" && m.Text != "" { // What a person types comes as both.
		blocks = slices.DeleteFunc(slices.Clone(blocks), func(n node) bool { return n.Type == "rich_text" })
	}
	return merge(m.Text, markupOf(blocks, "\n"))
}

// merge joins two renderings of a message, unless one says all that the other does.
func merge(text, blocks string) string {
	switch {
	case blocks == "":
		return text
	case strings.Contains(fold(blocks), fold(text)):
		return blocks
	case strings.Contains(fold(text), fold(blocks)):
		return text
	}
	return words.Lines(text, blocks)
}

// attachments are a message's files, its tables, and as quotes what it forwards or shows in a card.
// The Source of a forward is that message's path, and so is the end of its files' after their id.
func (c carried) attachments() []ledger.Attachment {
	all := contents(c.Files, c.Blocks, "")
	for _, a := range c.Attachments {
		blocks := a.Blocks
		for _, original := range a.Original {
			blocks = append(blocks, original.Message.Blocks...)
		}
		if text := a.seen(blocks); text != "" {
			all = append(all, ledger.Attachment{Name: a.name(), Quote: text, Source: a.link()})
		}
		all = append(all, contents(a.Files, blocks, a.link())...)
	}
	return all
}

func contents(files []file, blocks []node, from string) (all []ledger.Attachment) {
	for _, f := range files {
		if f.ID != "" {
			all = append(all, ledger.Attachment{Name: f.Name, MIME: f.mime(), Size: f.Size, Source: f.ID + from, Forwarded: from != ""})
		}
	}
	for _, block := range blocks {
		if len(block.Rows) > 0 {
			all = append(all, ledger.Attachment{Name: "a table", Rows: block.cells(), Forwarded: from != ""})
		}
	}
	return all
}

// attachment is a forwarded message, an app's card, or a link's preview.
type attachment struct {
	carried
	Share    bool   `json:"is_share"`
	Unfurl   bool   `json:"is_msg_unfurl"`
	From     string `json:"from_url"`
	Channel  string `json:"channel_id"`
	TS       markup `json:"ts"`
	Original []struct {
		Message carried `json:"message"`
	} `json:"message_blocks"`

	Author    string `json:"author_name"`
	Pretext   markup `json:"pretext"`
	Title     markup `json:"title"`
	TitleLink string `json:"title_link"`
	Text      markup `json:"text"`
	Fields    []struct {
		Title markup `json:"title"`
		Value markup `json:"value"`
	} `json:"fields"`
	Actions  []node `json:"actions"`
	Footer   markup `json:"footer"`
	Fallback markup `json:"fallback"`
}

const quoteBy = "a message by "

func (a attachment) isPreview() bool { return a.From != "" && a.link() == "" }

func (a attachment) name() string {
	if a.isPreview() {
		return "a link's preview"
	}
	return quoteBy + cmp.Or(a.Author, "an app")
}

// link is the path of the message that is forwarded, if that is what this is.
func (a attachment) link() string {
	if at, ok := spotAt(a.From); ok {
		return at.path()
	} else if (a.Share || a.Unfurl) && a.Channel != "" && a.TS != "" {
		return spot{channel: a.Channel, ts: string(a.TS)}.path()
	}
	return ""
}

func (a attachment) seen(blocks []node) string {
	lines := []string{string(a.Pretext), linked(string(a.Title), a.TitleLink), merge(string(a.Text), markupOf(blocks, "\n"))}
	for _, f := range a.Fields {
		lines = append(lines, strings.TrimPrefix(string(f.Title+": "+f.Value), ": "))
	}
	text := words.Lines(append(lines, markupOf(a.Actions, " "))...)
	switch {
	case a.link() != "":
		return cmp.Or(text, "(no text)")
	case text == "" && len(blocks) == 0:
		text = string(a.Fallback)
	}
	return words.Lines(text, string(a.Footer))
}
