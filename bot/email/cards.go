package email

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

const cardRule = "---\n\n"

// cardText is a card as Markdown. A mail has no buttons, so it says what to do instead.
func cardText(card ledger.Card, reader core.Person) string {
	face, title := card.Face, ""
	if face.Offers(core.ApproveAll) {
		return ""
	}
	if face.Title != "" {
		title = "**" + literal(words.Line(face.Title, 1000)) + "**"
	}
	text := words.Paragraphs(
		words.Lines(title, literal(words.Lines(slices.Concat(face.Lines, face.Remarks)...))),
		tableText(face.Table),
		verbatim(face.Quote),
		literal(words.Lines(cmp.Or(card.Outcome, face.Status), insteadOfButtons(card, reader))),
	)
	if text == "" {
		return ""
	}
	return cardRule + text
}

func insteadOfButtons(card ledger.Card, reader core.Person) string {
	switch {
	case offers(card, core.Approve) && reader.Surface == core.Slack:
		return "Nothing is approved by mail. Approve or reject this in your Slack DM with chief."
	case offers(card, core.Approve):
		return "Nothing is approved by mail. Approve or reject this on chief's web page."
	case offers(card, core.Undo):
		return "To change or undo this, reply and say so."
	}
	return ""
}

func offers(card ledger.Card, verb core.Verb) bool {
	return card.Outcome == "" && card.Face.Offers(verb)
}

// showsCells reports whether a card may hold data that the model has not seen. A draft's quote has its results filled in.
func showsCells(card ledger.Card) bool {
	return len(card.Face.Table) > 0 || len(card.Face.Remarks) > 0 || offers(card, core.Approve)
}

func tableText(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = literal(strings.Join(strings.Fields(cell), " "))
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	return words.Lines(lines...)
}

// verbatim is the Markdown that shows text character for character.
func verbatim(text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return words.Lines(fence, text, fence)
}

var (
	word        = regexp.MustCompile(`\S+`)
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	webAddress  = regexp.MustCompile(`^https?://[^][<>|]*[^][<>|.,;:!?'"”’]`) // without a sentence's punctuation
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
)

// literal is the Markdown that shows plain text as it is, with its web addresses live.
func literal(text string) string {
	return word.ReplaceAllStringFunc(indentation.ReplaceAllString(text, ""), func(w string) string {
		address := webAddress.FindString(w)
		rest := punctuation.ReplaceAllString(w[len(address):], `\$0`)
		if address == "" {
			return rest
		}
		return "<" + address + ">" + rest
	})
}
