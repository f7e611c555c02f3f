package letter

import (
	"io"
	"mime"
	"strings"
	"unicode"

	"chief/tools/text"
)

var wordDecoder = mime.WordDecoder{CharsetReader: func(label string, input io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(input)
	return strings.NewReader(decodeText(data, label)), err
}}

// decodeText takes "us-ascii" for no label: it is what programs write that know none.
func decodeText(data []byte, label string) string {
	if strings.EqualFold(label, "us-ascii") {
		label = ""
	}
	decoded, _ := text.Decode(data, label)
	return decoded
}

func decodeHeader(value string) string {
	decoded, _ := wordDecoder.DecodeHeader(decodeText([]byte(value), "")) // only an unknown charset could fail
	return oneLine(decoded)
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n")

// clean leaves one kind of line break and of space, and no control characters but tabs.
func clean(s string) string {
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
	}, lineBreaks.Replace(s))
}

func oneLine(s string) string { return strings.Join(strings.Fields(clean(s)), " ") }
