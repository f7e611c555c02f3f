// Package extract reads the text of Markdown, plain text, HTML, PDF and DOCX, as Markdown where there is structure.
//
// A file may come from anyone, so time and memory are bounded. Errors are sentences for whoever supplied it.
package extract

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
)

// MaxBytes is the size of the largest PDF or DOCX file. Text and HTML, and the text of any file, may have MaxTextBytes.
const (
	MaxBytes     = 50 << 20
	MaxTextBytes = 5 << 20
)

// timeLimit is how long one file may be worked on.
const timeLimit = time.Minute

// ErrNoText means that a file was read and holds no text.
var ErrNoText = errors.New("the file has no text")

var (
	errTooLarge    = fmt.Errorf("the file is larger than the limit of %d MB", MaxBytes>>20)
	errTooMuchText = fmt.Errorf("the file holds more than the limit of %d MB of text", MaxTextBytes>>20)
	errTooSlow     = errors.New("the file takes more than a minute to read")
)

// Content is the whole of a file, ready to be read.
type Content struct{ Title, Text string }

// source is a file, with what the web says about it if it came from there.
type source struct {
	data        []byte
	contentType string
	address     *url.URL
}

type reader func(context.Context, source) (Content, error)

func readerForName(name string) reader {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".txt", ".text":
		return readPlain
	case ".html", ".htm", ".xhtml":
		return readHTML
	case ".pdf":
		return readPDF
	case ".docx":
		return readDOCX
	}
	return nil
}

// ErrUnknownKind is the error for a name that Reads does not accept.
var ErrUnknownKind = errors.New("only Markdown, text, HTML, PDF and DOCX files can be read")

// Reads reports whether Text reads files of this name's kind.
func Reads(name string) bool { return readerForName(name) != nil }

// Text returns the readable text of a file, whose name tells its kind.
func Text(ctx context.Context, name string, data []byte) (string, error) {
	read := readerForName(name)
	if read == nil {
		return "", ErrUnknownKind
	}
	content, err := read.checked(ctx, source{data: data, address: &url.URL{}})
	return content.Text, err
}

// checked holds every reader to the same limits and the same kind of result.
func (read reader) checked(ctx context.Context, from source) (Content, error) {
	switch {
	case len(from.data) == 0:
		return Content{}, ErrNoText
	case len(from.data) > MaxBytes:
		return Content{}, errTooLarge
	}
	content, err := read(ctx, from)
	if ctx.Err() != nil {
		return Content{}, fmt.Errorf("reading the file was stopped: %w", ctx.Err())
	}
	if err != nil {
		return Content{}, err
	}
	content = Content{visible(content.Title), visible(content.Text)}
	if strings.TrimSpace(content.Text) == "" {
		return Content{}, ErrNoText
	}
	return content, nil
}
