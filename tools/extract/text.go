package extract

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

var errNotText = errors.New("the file is not text, or is in an unusual encoding such as UTF-16 without a mark: it has to be UTF-8")

func readPlain(_ context.Context, from source) (Content, error) {
	text, err := decode(from)
	if err == nil && strings.ContainsRune(text, 0) {
		return Content{}, errNotText
	}
	return Content{Text: text}, err
}

func decode(from source) (string, error) {
	if len(from.data) > MaxTextBytes {
		return "", errTooMuchText
	}
	encoding, _, certain := charset.DetermineEncoding(from.data, from.contentType)
	// The library guesses from the first kilobyte, and takes ASCII there for Windows-1252.
	if !certain && utf8.Valid(from.data) {
		return string(from.data), nil
	}
	text, err := encoding.NewDecoder().String(string(from.data))
	if err != nil {
		return "", errNotText
	}
	return strings.TrimPrefix(text, byteOrderMark), nil
}

const byteOrderMark = "\ufeff"

var (
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	colorCode = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)
)

// visible drops a terminal's colour codes, control characters and Unicode tags, which a model reads and a person cannot see.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || r >= 0xE0000 && r <= 0xE007F {
			return -1
		}
		return r
	}, colorCode.ReplaceAllString(lineEnds.Replace(text), ""))
}
