package letter

import (
	"io"
	"mime"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

var wordDecoder = mime.WordDecoder{CharsetReader: func(label string, input io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(input)
	return strings.NewReader(decodeText(data, label)), err
}}

// decodeText reads text as a browser would, except that mail without a telling label is UTF-8 if it can be.
func decodeText(data []byte, label string) string {
	if (label == "" || strings.EqualFold(label, "us-ascii")) && utf8.Valid(data) {
		return string(data)
	}
	encoding, _, _ := charset.DetermineEncoding(data, "text/plain; charset="+label)
	text, _ := encoding.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return string(text)
}

func decodeHeader(value string) string {
	text, _ := wordDecoder.DecodeHeader(decodeText([]byte(value), "")) // only an unknown charset could fail
	return oneLine(text)
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n")

// clean leaves one kind of line break and of space, and no control characters but tabs.
func clean(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\n' || c == '\t':
			return c
		case c == '\u00a0' || c == '\u202f':
			return ' '
		case unicode.IsControl(c) || c == '\uFEFF' || c == '\u200b':
			return -1
		}
		return c
	}, lineBreaks.Replace(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }
