package slack

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chief/bot/slack/markdown"
	"chief/core"
	"chief/words"
)

func footnote(text string) slack.Block {
	return slack.NewContextBlock("", slack.NewTextBlockObject(slack.MarkdownType, escape(words.Cut(text, 500)), false, true))
}

func actions(buttons []core.Button) slack.Block {
	var elements []slack.BlockElement
	for _, b := range buttons {
		elements = append(elements, button(b))
	}
	return slack.NewActionBlock("", elements...)
}

func button(b core.Button) *slack.ButtonBlockElement {
	element := slack.NewButtonBlockElement(string(b.Verb), b.Target, label(string(b.Verb)))
	if b.Verb == core.Approve || b.Verb == core.ApproveAll {
		element.Style = slack.StylePrimary
	}
	return element
}

func label(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// bareAt finds a name after an @. The parsing that makes addresses live would notify a user group of that name.
var bareAt = regexp.MustCompile(`(?:^|[^\w/])@\w`)

// section shows escaped text. Its addresses are not made live, since the model may have made them up.
func section(text string) *slack.SectionBlock {
	return slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, text, false, true), nil, nil)
}

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// escape makes text safe as mrkdwn: it can mention nobody.
func escape(text string) string { return mrkdwn(markdown.Defuse(text)) }

// ownLink is a link to a message in Slack, once escaped. It has no room for anything that a click could carry to an outsider.
var ownLink = regexp.MustCompile(`https://[a-z0-9-]+(?:\.enterprise)?\.slack\.com/archives/[CDG][A-Z0-9]+/p\d{16}(?:\?thread_ts=\d+\.\d+(?:&amp;cid=[A-Z0-9]+)?)?`)

// mrkdwn escapes defused text. Of its addresses, only those of messages are made live.
func mrkdwn(text string) string {
	return ownLink.ReplaceAllString(entities.Replace(text), "<$0|view message>")
}

// plainPieces escapes text, in pieces that each fit a section.
func plainPieces(text string) []string {
	pieces := cut(markdown.Defuse(text), func(s string) int { return len(mrkdwn(s)) })
	for i, piece := range pieces {
		pieces[i] = mrkdwn(piece)
	}
	return pieces
}

// cut divides text into pieces that fit a section, between lines where it can. It drops only blank pieces.
func cut(text string, size func(string) int) []string {
	var pieces []string
	var piece strings.Builder
	used := 0
	flush := func() {
		if strings.TrimSpace(piece.String()) != "" {
			pieces = append(pieces, strings.TrimSuffix(piece.String(), "\n"))
		}
		piece.Reset()
		used = 0
	}
	for line := range strings.Lines(text) {
		units := []string{line}
		if size(line) > maxSectionBytes {
			units = strings.Split(line, "")
		}
		for _, unit := range units {
			if used+size(unit) > maxSectionBytes {
				flush()
			}
			piece.WriteString(unit)
			used += size(unit)
		}
	}
	flush()
	return pieces
}

// quote shows defused text character for character.
func quote(text string) slack.Block {
	elements := []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(text, nil)}
	return slack.NewRichTextBlock("", &slack.RichTextQuote{Type: slack.RTEQuote, Elements: elements})
}

// How much of a table is shown, which is within what Slack takes.
const (
	maxTableRows    = 12
	maxTableColumns = 10
	maxTableCell    = 40
)

func tableBlock(rows [][]string) (table *slack.TableBlock, size int) {
	table = slack.NewTableBlock("")
	for _, row := range rows[:min(len(rows), maxTableRows)] {
		var cells []slack.TableCell
		for i, cell := range row[:min(len(row), maxTableColumns)] {
			if i == maxTableColumns-1 && len(row) > maxTableColumns {
				cell = "…"
			}
			cell = cmp.Or(markdown.Defuse(words.Line(cell, maxTableCell)), " ") // Slack refuses an empty one.
			cells, size = append(cells, slack.NewTableRawTextCell(cell)), size+utf8.RuneCountInString(cell)
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, size
}
