package fakeslack

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// maxBytesWithCards is the lowest ceiling that has been measured for a stream with task cards.
const maxBytesWithCards = 10_600

// A TaskCard is one step shown in a streamed message.
type TaskCard struct{ ID, Title, Status, Details, Output string }

type stream struct {
	started time.Time
	ended   string // once stopped, the error that further calls get
	mode    string // the argument that its content comes in
	parts   []streamPart
	plan    string
	cards   []TaskCard
}

// A streamPart is a run of Markdown or one block.
type streamPart struct {
	markdown string
	block    json.RawMessage
}

type chunk struct {
	TaskCard
	Type   string
	Text   string
	Blocks []json.RawMessage
}

// extended returns the stream with a call's content added, and leaves the original alone.
func (st stream) extended(c Call) (stream, error) {
	mode, chunks, err := readChunks(c)
	if err != nil || mode == "" {
		return st, err
	}
	if st.mode != "" && st.mode != mode {
		return st, misuse("streaming_mode_mismatch", "the stream began with %s", st.mode)
	}
	st.mode, st.parts, st.cards = mode, slices.Clone(st.parts), slices.Clone(st.cards)
	for _, ch := range chunks {
		switch ch.Type {
		case "markdown_text":
			st.addMarkdown(ch.Text)
		case "task_update":
			st.updateCard(ch.TaskCard)
		case "plan_update":
			st.plan = ch.Title
		case "blocks":
			st.addBlocks(ch.Blocks)
		}
	}
	return st, nil
}

func readChunks(c Call) (mode string, chunks []chunk, err error) {
	markdown, raw := c.Param("markdown_text"), json.RawMessage(c.Param("chunks"))
	switch {
	case markdown != "" && len(raw) > 0:
		return "", nil, misuse("cannot_provide_both_markdown_text_and_chunks", "both were sent")
	case markdown != "":
		return "markdown_text", []chunk{{Type: "markdown_text", Text: markdown}}, nil
	case len(raw) == 0:
		return "", nil, nil
	}
	if err := streamChunks("/chunks", raw); err != nil {
		return "", nil, misuse("invalid_chunks", "%v", err)
	}
	err = json.Unmarshal(raw, &chunks)
	return "chunks", chunks, err
}

func (st *stream) addMarkdown(text string) {
	if last := len(st.parts) - 1; last >= 0 && st.parts[last].block == nil {
		st.parts[last].markdown += text
	} else if text != "" {
		st.parts = append(st.parts, streamPart{markdown: text})
	}
}

func (st *stream) addBlocks(blocks []json.RawMessage) {
	for _, block := range blocks {
		st.parts = append(st.parts, streamPart{block: block})
	}
}

// updateCard merges by id: title and status replace, details and output append.
func (st *stream) updateCard(update TaskCard) {
	i := slices.IndexFunc(st.cards, func(card TaskCard) bool { return card.ID == update.ID })
	if i < 0 {
		st.cards = append(st.cards, update)
		return
	}
	update.Details, update.Output = st.cards[i].Details+update.Details, st.cards[i].Output+update.Output
	st.cards[i] = update
}

// shownCards turns a card that was in progress when the stream ended into an error.
func (st *stream) shownCards(open bool) []TaskCard {
	cards := slices.Clone(st.cards)
	for i := range cards {
		if !open && cards[i].Status == "in_progress" {
			cards[i].Status = "error"
		}
	}
	return cards
}

// content checks everything streamed so far against the limits of one message.
func (st *stream) content() (content, error) {
	var text strings.Builder
	var blocks []json.RawMessage
	for _, part := range st.parts {
		text.WriteString(part.markdown)
		if part.block == nil {
			part.block = markdownBlock(part.markdown)
		}
		blocks = append(blocks, part.block)
	}
	markdown := text.String()
	size := len(markdown) + len(st.plan)
	for _, card := range st.cards {
		size += len(card.Title) + len(card.Details) + len(card.Output)
	}
	if length(markdown) > maxMarkdown || len(st.cards) > 0 && size > maxBytesWithCards {
		return content{}, misuse("msg_too_long", "the stream would hold %d bytes", size)
	}
	body, err := compose(markdown, blocks, false)
	if errors.Is(err, errTooManyBlocks) {
		err = misuse("msg_blocks_too_many", "over %d once Markdown is expanded", maxMessageBlocks)
	}
	return body, err
}
