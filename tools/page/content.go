package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

type format int

const (
	plainFormat format = iota
	htmlFormat
)

// content is the whole of a page, ready to be read.
type content struct{ title, text string }

func formatOf(contentType string) (format, error) {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	family, subtype, _ := strings.Cut(mediaType, "/")
	switch {
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return htmlFormat, nil
	case family == "text",
		family == "application" && (subtype == "xml" || strings.HasSuffix(subtype, "+xml") || strings.HasSuffix(subtype, "json")):
		return plainFormat, nil
	}
	return 0, fmt.Errorf("the address holds a file of type %.80q, and only HTML, text, Markdown, JSON and XML can be read: look for a web page instead", mediaType)
}

func (d download) content(ctx context.Context) (content, error) {
	kind, err := formatOf(cmp.Or(d.contentType, http.DetectContentType(d.body)))
	if err != nil {
		return content{}, err
	}
	text, err := decode(d.body, d.contentType)
	if err != nil {
		return content{}, fmt.Errorf("the page's characters cannot be decoded: %w", err)
	}
	c := content{text: text}
	if kind == htmlFormat {
		if c, err = convertWithin(ctx, text, d.url); err != nil {
			return content{}, err
		}
	}
	c.title, c.text = visible(c.title), visible(c.text)
	if strings.TrimSpace(c.text) == "" {
		return content{}, errors.New("the page has no text, perhaps because it needs JavaScript: try another source")
	}
	return c, nil
}

func decode(body []byte, contentType string) (string, error) {
	encoding, _, certain := charset.DetermineEncoding(body, contentType)
	// The library guesses from the first kilobyte, and takes ASCII there for Windows-1252.
	if !certain && utf8.Valid(body) {
		return string(body), nil
	}
	text, err := encoding.NewDecoder().String(string(body))
	return strings.TrimPrefix(text, byteOrderMark), err
}

const byteOrderMark = "\ufeff"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// visible drops control characters and Unicode tags, which a model reads and a person cannot see.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || r >= 0xE0000 && r <= 0xE007F {
			return -1
		}
		return r
	}, lineEnds.Replace(text))
}
