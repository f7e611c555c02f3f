package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

const quoteBy = "a message by "

// carried is what a message holds besides its text, in an event or in a history.
type carried struct {
	Files []struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		MIME string `json:"mimetype"`
		Size int    `json:"size"`
	} `json:"files"`
	// A pasted table is a block, of the message or of one of its attachments.
	Blocks      []node `json:"blocks"`
	Attachments []struct {
		Blocks []node `json:"blocks"`
		// These are a forwarded message's, or an app's.
		Author  string `json:"author_name"`
		Pretext string `json:"pretext"`
		Title   string `json:"title"`
		Text    string `json:"text"`
		From    string `json:"from_url"`
	} `json:"attachments"`
}

// node is any block or element, as far as a table needs it.
type node struct {
	Type     string          `json:"type"`
	Text     json.RawMessage `json:"text"`
	Value    json.RawMessage `json:"value"`
	URL      string          `json:"url"`
	Elements []node          `json:"elements"`
	Rows     [][]node        `json:"rows"`
}

func (n node) cell() string {
	var text string
	switch {
	case n.Type == "raw_number" && len(n.Value) > 0:
		return string(n.Value)
	case json.Unmarshal(n.Text, &text) == nil && text != "":
		return text
	}
	var parts strings.Builder
	for _, element := range n.Elements {
		parts.WriteString(element.cell())
	}
	return cmp.Or(parts.String(), n.URL)
}

func (c carried) attachments() []ledger.Attachment {
	var all []ledger.Attachment
	for _, f := range c.Files {
		all = append(all, ledger.Attachment{Name: f.Name, MIME: f.MIME, Size: f.Size, Source: f.ID})
	}
	blocks := c.Blocks
	for _, attachment := range c.Attachments {
		blocks = append(blocks, attachment.Blocks...)
		if text := words.Lines(attachment.Pretext, attachment.Title, attachment.Text); text != "" {
			all = append(all, ledger.Attachment{Name: quoteBy + cmp.Or(attachment.Author, "an app"), Quote: text, Source: attachment.From})
		}
	}
	for _, block := range blocks {
		var rows [][]string
		for _, row := range block.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = cell.cell()
			}
			rows = append(rows, cells)
		}
		if len(rows) > 0 {
			all = append(all, ledger.Attachment{Name: "a table", Rows: rows})
		}
	}
	return all
}

func attachmentsOf(m slack.Message) []ledger.Attachment {
	var c carried
	if data, err := json.Marshal(m); err != nil || json.Unmarshal(data, &c) != nil {
		return nil
	}
	return c.attachments()
}

// Fetch implements bot.Fetcher.
func (s *Surface) Fetch(ctx context.Context, attachments []ledger.Attachment) error {
	for i := range attachments {
		a := &attachments[i]
		if a.Source == "" {
			continue
		}
		err := s.download(ctx, a)
		if refusal, ok := errors.AsType[core.Refusal](err); ok {
			a.Problem = string(refusal)
		} else if lasting(err) {
			a.Problem = "Slack would not give it to me. " + bot.Explain(fault(err))
		} else if err != nil {
			return fault(err)
		}
	}
	return nil
}

func (s *Surface) download(ctx context.Context, a *ledger.Attachment) error {
	if a.Size > bot.MaxFileSize {
		return core.Refusal(bot.FileTooLarge)
	}
	// An event may hold only a stub of the file.
	file, _, _, err := s.api.GetFileInfoContext(ctx, a.Source, 0, 0)
	if err != nil {
		return err
	}
	if a.Name, a.MIME = file.Name, file.Mimetype; file.IsExternal {
		return core.Refusal("It is kept outside Slack. Please attach a copy.")
	}
	content := &capped{data: make([]byte, 0, min(max(file.Size, 0), bot.MaxFileSize)), room: bot.MaxFileSize}
	err = s.api.GetFileContext(ctx, cmp.Or(file.URLPrivateDownload, file.URLPrivate), content)
	status, answered := errors.AsType[slack.StatusCodeError](err)
	_, unanswered := errors.AsType[net.Error](err)
	switch {
	case content.room < 0:
		return core.Refusal(bot.FileTooLarge)
	case err == nil, unanswered, errors.Is(err, io.ErrUnexpectedEOF), answered && status.Retryable(), paced(err) > 0:
		a.Data = content.data
		return err
	}
	return core.Refusal("Slack would not give it to me.")
}

// capped collects what is written, until there is no room.
type capped struct {
	data []byte
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room < 0 {
		return 0, io.ErrShortWrite
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
