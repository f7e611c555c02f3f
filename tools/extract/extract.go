// Package extract reads the text of Markdown, plain text, HTML, PDF, DOCX, PPTX and mail, as Markdown where there is structure.
//
// A file may come from anyone, so time and memory are bounded. Errors are sentences for whoever supplied it.
package extract

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"chief/words"
)

// MaxBytes is the size of the largest PDF, DOCX or PPTX file. Text and HTML, and the text of any file, may have MaxTextBytes.
const (
	MaxBytes     = 50 << 20
	MaxTextBytes = 5 << 20
)

// TextNeed is the memory that the text of a file of size bytes takes while it is decoded, searched and cut up.
func TextNeed(size int) int {
	const copies = 8
	return copies * min(size, MaxTextBytes)
}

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
type Content struct {
	Title, Text string
	// Remarks are sentences for whoever supplied the file: what was not read, or may have been misread.
	Remarks []string
}

// withRemarksOnTop lets whoever reads only the text know what it lacks.
func (c Content) withRemarksOnTop() Content {
	if len(c.Remarks) > 0 {
		c.Text = "[" + strings.Join(c.Remarks, " ") + "]\n\n" + c.Text
	}
	return c
}

// omissions counts the things in a file that are not text, by their kind.
type omissions map[string]int

func (u omissions) remarks() []string {
	var things []string
	for _, kind := range slices.Sorted(maps.Keys(u)) {
		if u[kind] > 0 {
			things = append(things, words.Count(u[kind], kind))
		}
	}
	if things == nil {
		return nil
	}
	return []string{"It holds " + strings.Join(things, " and ") + ", which could not be read."}
}

// source is a file, with what the web says about it if it came from there.
type source struct {
	data    []byte
	charset string
	address *url.URL
	// enough is how many characters from the start of the text will be read, or 0 for all.
	enough int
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
	case ".pptx":
		return readPPTX
	case ".eml":
		return readMail
	}
	return nil
}

// ErrUnknownKind is the error for a name that Reads does not accept.
var ErrUnknownKind = errors.New("only Markdown, text, HTML, PDF, DOCX, PPTX and EML files can be read")

// Reads reports whether Read reads files of this name's kind.
func Reads(name string) bool { return readerForName(name) != nil }

// Read returns the content of a file, whose name tells its kind.
func Read(ctx context.Context, name string, data []byte) (Content, error) {
	read := readerForName(name)
	if read == nil {
		return Content{}, ErrUnknownKind
	}
	return read.checked(ctx, source{data: data, address: &url.URL{}})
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
	content.Title, content.Text = visible(content.Title), visible(content.Text)
	if strings.TrimSpace(content.Text) == "" {
		return Content{}, ErrNoText
	}
	return content, nil
}

// Download returns the title and text of what a server sent. Links in HTML are resolved against address.
// Unless enough is 0, the text may stop anywhere after so many characters.
func Download(ctx context.Context, address *url.URL, contentType string, body []byte, enough int) (Content, error) {
	mediaType := mediaTypeOf(contentType)
	if isUntyped(mediaType) {
		mediaType = mediaTypeOf(http.DetectContentType(body))
	}
	read, err := readerForType(mediaType)
	if err != nil {
		return Content{}, err
	}
	_, params, _ := mime.ParseMediaType(contentType) // A malformed one declares nothing.
	content, err := read.checked(ctx, source{body, params["charset"], address, enough})
	if !isPDF(mediaType) {
		content.Remarks = nil // They would say to save the file in another encoding, which a reader of a page cannot.
	}
	return content, err
}

// DownloadLimit returns how many bytes of a Content-Type are worth fetching, or why none are.
func DownloadLimit(contentType string) (int64, error) {
	mediaType := mediaTypeOf(contentType)
	if isUntyped(mediaType) || isPDF(mediaType) {
		return MaxBytes, nil
	}
	_, err := readerForType(mediaType)
	return MaxTextBytes, err
}

func mediaTypeOf(contentType string) string {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return strings.TrimSpace(mediaType)
}

// isUntyped is true of what file stores call any download, PDFs included.
func isUntyped(mediaType string) bool {
	return mediaType == "" || strings.HasSuffix(mediaType, "/octet-stream")
}

func isPDF(mediaType string) bool {
	return mediaType == "application/pdf" || mediaType == "application/x-pdf"
}

func readerForType(mediaType string) (reader, error) {
	family, subtype, _ := strings.Cut(mediaType, "/")
	switch {
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return readHTML, nil
	case isPDF(mediaType):
		return readPDF, nil
	case family == "text",
		family == "application" && (subtype == "xml" || strings.HasSuffix(subtype, "+xml") || strings.HasSuffix(subtype, "json")):
		return readPlain, nil
	}
	return nil, fmt.Errorf("the address holds a file of type %.80q, and only HTML, PDF, text, Markdown, JSON and XML can be read", mediaType)
}
