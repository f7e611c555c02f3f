package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"chief/api"
	"chief/bot/web"
	"chief/core"
	"chief/words"
)

// view writes chief's answers to standard output, and its progress to standard error.
type view struct {
	console
	site string
	// live is set if a person reads the output. A program gets only the finished answer, which cannot be withdrawn.
	live bool
	// streamed is the text of the answer that has been written so far.
	streamed string
	midLine  bool
	// files wait for the end of that text.
	files []api.File
	// shown has the ids of the messages that have been written.
	shown map[int64]bool
}

func (v *view) show(e web.Event) {
	switch e.Kind {
	case web.Wrote:
		if v.live && e.Offset == len(v.streamed) {
			v.streamed += e.Text
			v.write(e.Text)
		}
	case web.Withdrew:
		if v.streamed != "" {
			v.progress("(That was withdrawn.)")
		}
	case web.Called:
		v.progress("• " + e.Step.Title)
	case web.Returned:
		if e.Step.Status == core.Failed {
			v.progress("✗ " + e.Step.Title + ": " + e.Step.Result)
		}
	case web.Planned:
		v.progress(words.Lines("Plan: "+e.Plan.Goal, words.Lines(e.Plan.Checklist()...)))
	case web.Said:
		v.message(*e.Message)
	}
}

// progress ends the text of a step, and says what comes next.
func (v *view) progress(text string) {
	v.streamed = ""
	v.remark(text)
}

func (v *view) message(m web.Message) {
	v.shown[m.ID] = true
	if rest, ok := strings.CutPrefix(m.Markdown, strings.TrimSpace(v.streamed)); ok && v.streamed != "" {
		v.write(rest)
		m.Markdown, v.streamed = "", ""
	}
	if len(m.Files) > 0 && v.streamed != "" {
		v.files = append(v.files, m.Files...) // They come first, but must not cut the text in two.
		return
	}
	v.print(words.Paragraphs(m.Text, m.Markdown))
	for _, file := range append(v.files, m.Files...) {
		v.print("File: " + file.Name + " " + v.site + "/#/documents/" + file.ID)
	}
	cards := make([]string, len(m.Cards))
	for i, card := range m.Cards {
		cards[i] = cardText(card)
	}
	v.print(words.Paragraphs(cards...))
	v.streamed, v.files = "", nil
}

func cardText(card web.Card) string {
	if card.Offers(core.ApproveAll) {
		return "" // It is only a button, and here each request is put to the person by itself.
	} else if card.Offers(core.Approve) {
		card.Status = words.Lines(card.Status, "Request "+card.Buttons[0].Target) // The question names it by its id.
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range card.Table {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // A Builder does not fail.
	text := words.Lines(card.Title, words.Lines(card.Lines...), card.Quote, strings.TrimSpace(table.String()),
		words.Lines(card.Remarks...), cmp.Or(card.Outcome, card.Status))
	if text == "" {
		return ""
	}
	return "│ " + strings.ReplaceAll(text, "\n", "\n│ ")
}

// print writes text on lines of its own.
func (v *view) print(text string) {
	v.endLine()
	v.write(text)
	v.endLine()
}

func (v *view) remark(text string) {
	v.endLine()
	fmt.Fprintln(v.err, printable(text))
}

func (v *view) write(text string) {
	if text != "" {
		fmt.Fprint(v.out, printable(text))
		v.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (v *view) endLine() {
	if v.midLine {
		v.write("\n")
	}
}

// printable keeps text from a page or a model from steering the terminal, say to hide part of what is to be approved.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
