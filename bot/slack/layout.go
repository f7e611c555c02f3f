package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"chief/bot/slack/markdown"
	"chief/storage/ledger"
	"chief/words"
)

// Slack's limits on one message, with some room to spare.
const (
	maxBlocks       = 48
	maxMessageBytes = 11_800
	maxSectionBytes = 2900
	maxNotification = 3900
	maxPreview      = 300
)

// message is one post of a delivery.
type message struct {
	blocks []slack.Block
	// preview is the text of its notification.
	preview string
	// live is set if a card ends here, so that the post changes when that is settled.
	live bool
	// only is set if the delivery takes no other post.
	only         bool
	weight, size int
}

// layout cuts a delivery into posts. Where the cuts fall does not depend on
// whether a card is settled, so the posts can be made again to rewrite them.
// For that, progress must be that of the delivery which made the posts.
func layout(body ledger.Body, cards []ledger.Card, progress ledger.Progress) []message {
	var l messages
	for i, piece := range plainPieces(body.Plain) {
		if i == 0 && body.Mention != "" {
			piece = "<@" + body.Mention + "> " + piece
		}
		block := section(piece)
		block.Text.Verbatim = !body.Linked || bareAt.MatchString(strings.ReplaceAll(piece, "<@", ""))
		l.add(block, 1, len(piece), piece)
	}
	for _, piece := range markdown.Split(chartImage.ReplaceAllString(body.Markdown, "*(The chart is attached.)*")) {
		l.add(slack.NewMarkdownBlock("", withPings(piece, body.Pings)), markdown.Blocks(piece), len(piece), escape(words.Cut(piece, maxPreview)))
	}
	for _, card := range cards {
		if progress.WholeCards {
			l.addWholeCard(card)
		} else {
			l.addCard(card)
		}
	}
	if len(l) == 1 {
		l[0].only = true
	}
	return l
}

var chartImage = regexp.MustCompile(`!\[Chart\]\(chart:\w+\)`)

type messages []message

// add appends a block that Slack will count as weight blocks of size bytes.
func (l *messages) add(block slack.Block, weight, size int, preview string) *message {
	if n := len(*l); n == 0 || (*l)[n-1].weight+weight > maxBlocks || (*l)[n-1].size+size > maxMessageBytes {
		*l = append(*l, message{})
	}
	m := &(*l)[len(*l)-1]
	m.blocks, m.weight, m.size = append(m.blocks, block), m.weight+weight, m.size+size
	// A few words that only lead up to something are no notification by themselves.
	if m.preview == "" || strings.HasSuffix(m.preview, ":") && len(m.preview) < maxPreview {
		m.preview = words.Cut(words.Lines(m.preview, preview), maxNotification)
	}
	return m
}

// addWholeCard starts a new post for a card that does not fit in the rest of the current one.
func (l *messages) addWholeCard(card ledger.Card) {
	if n := len(*l); n > 0 {
		joined := messages{(*l)[n-1]}
		if joined.addCard(card); len(joined) == 1 {
			(*l)[n-1] = joined[0]
			return
		}
	}
	var alone messages
	alone.addCard(card)
	*l = append(*l, alone...)
}

func (l *messages) addCard(card ledger.Card) {
	face := card.Face
	title := ""
	if face.Title != "" {
		title = "*" + escape(face.Title) + "*"
		if len(*l) > 0 {
			l.add(slack.NewDividerBlock(), 1, 0, "")
		}
	}
	pieces := plainPieces(words.Lines(slices.Concat(face.Lines, face.Remarks)...))
	if len(pieces) > 0 && len(title)+len(pieces[0]) < maxSectionBytes {
		pieces[0] = words.Lines(title, pieces[0])
	} else if title != "" {
		pieces = slices.Insert(pieces, 0, title)
	}
	gist := escape(words.Cut(markdown.Defuse(face.Quote), maxPreview)) // A notification is cut short, so this follows the title.
	for _, piece := range pieces {
		l.add(section(piece), 1, len(piece), words.Lines(title, gist, strings.TrimPrefix(strings.TrimPrefix(piece, title), "\n")))
	}
	if len(face.Table) > 0 {
		table, size := tableBlock(face.Table)
		l.add(table, maxBlocks/2+1, size, "") // So heavy that no post gets two, which Slack may refuse.
	}
	for _, piece := range cut(markdown.Defuse(face.Quote), func(s string) int { return len(s) }) {
		l.add(quote(piece), 1, len(piece), escape(words.Cut(piece, maxPreview)))
	}
	if face.Status == "" && len(face.Buttons) == 0 {
		return
	}
	// The foot is counted as two blocks and no text, whatever it holds.
	foot := cardFoot(card)
	m := l.add(foot[0], 2, 0, escape(face.Title))
	m.blocks, m.live = append(m.blocks, foot[1:]...), true
}

func cardFoot(card ledger.Card) []slack.Block {
	var blocks []slack.Block
	if status := cmp.Or(card.Outcome, card.Face.Status); status != "" {
		blocks = append(blocks, footnote(status))
	}
	if card.Outcome == "" && len(card.Face.Buttons) > 0 {
		blocks = append(blocks, actions(card.Face.Buttons))
	}
	return blocks
}

// options are the message's content, for posting or rewriting it.
func (m message) options() slack.MsgOption {
	return slack.MsgOptionCompose(slack.MsgOptionText(cmp.Or(m.preview, "…"), false), slack.MsgOptionBlocks(m.blocks...))
}

// withoutMarkdown shows the message's Markdown as plain text, for when Slack will not take it.
func (m message) withoutMarkdown() message {
	var blocks []slack.Block
	for _, block := range m.blocks {
		text, ok := block.(*slack.MarkdownBlock)
		if !ok {
			blocks = append(blocks, block)
			continue
		}
		for _, piece := range plainPieces(text.Text) {
			blocks = append(blocks, section(piece))
		}
	}
	m.blocks = blocks
	return m
}
