package document

import (
	"regexp"
	"strings"
	"unicode"
)

// maxLegible bounds the memory that Legible takes, since it has no share of the budget.
const maxLegible = 40_000

var chartMarkup = regexp.MustCompile(`!\[Chart\]\(chart:\w+\)`)

// Legible returns Markdown for a person to approve: without its markup and, if that differs, as it was written.
// Markup can hide words, in a link's title say. Where any would not be seen, it stays as it is.
func Legible(markdown string) (shown, source string) {
	if len(markdown) > maxLegible {
		return markdown, ""
	}
	worded := chartMarkup.ReplaceAllString(markdown, "(The chart is attached.)")
	shown = strings.TrimSuffix(PlainText(worded), "\n")
	if shown == strings.TrimSpace(markdown) || wording(shown) != wording(worded) {
		return markdown, ""
	}
	return shown, markdown
}

// wording is a text without its spaces and ASCII punctuation.
func wording(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || c <= unicode.MaxASCII && !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return c
	}, text)
}
