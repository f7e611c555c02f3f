package extract

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"chief/tools/text"
)

var errNotText = errors.New("the file is not text, or is in an unusual encoding such as UTF-16 without a mark: it has to be UTF-8")

func readPlain(_ context.Context, from source) (Content, error) {
	content, err := from.decode(xmlCharset)
	if strings.ContainsRune(content.Text, 0) {
		return Content{}, errNotText
	}
	return content, err
}

// decode takes what the file says of its own encoding. That outlives a conversion to UTF-8, and is then wrong.
func (from source) decode(ownCharset func([]byte) string) (Content, error) {
	if len(from.data) > MaxTextBytes {
		return Content{}, errTooMuchText
	}
	charset := from.charset
	// Looking for it takes a pass over the page. ISO-2022-JP has only 7 bits, and so is valid too, but for its escapes.
	if valid := utf8.Valid(from.data); charset == "" && (!valid || bytes.IndexByte(from.data, '\x1b') >= 0) {
		if own := ownCharset(from.data); !valid || strings.EqualFold(own, "iso-2022-jp") {
			charset = own
		}
	}
	decoded, encoding := text.Decode(from.data, charset)
	content := Content{Text: decoded}
	if encoding != text.UTF8 {
		content.Remarks = []string{encoding.Remark()}
	}
	return content, nil
}

var (
	xmlLine      = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)`)
	charsetParam = regexp.MustCompile(`(?i)\bcharset\s*=\s*["']?([\w-]+)`)
)

// xmlCharset returns the encoding that a file's XML line names, or "".
func xmlCharset(data []byte) string { return declaredIn(xmlLine, data) }

// htmlCharset returns the encoding that a page's meta element names, however late it comes, or else its XML line.
func htmlCharset(markup []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(markup))
	for tokens.Next() != html.ErrorToken {
		if name, _ := tokens.TagName(); string(name) == "meta" {
			if charset := declaredIn(charsetParam, tokens.Raw()); charset != "" {
				return charset
			}
		}
	}
	return xmlCharset(markup)
}

func declaredIn(pattern *regexp.Regexp, data []byte) string {
	if match := pattern.FindSubmatch(data); match != nil {
		return string(match[1])
	}
	return ""
}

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
