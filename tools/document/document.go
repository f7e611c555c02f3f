// Package document turns Markdown into files and mail bodies.
//
// The Markdown comes from a model that has read the open web, so text stays text: raw HTML is shown and not run, an
// image that the caller did not supply becomes a link to it, and only http, https and mailto links are live.
package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"chief/memory"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	Markdown Format = "md"
	HTML     Format = "html"
	DOCX     Format = "docx"
	PDF      Format = "pdf"
)

// MaxBytes is the size of the longest Markdown that Render takes.
const MaxBytes = 256_000

// File is a rendered document.
type File struct {
	Name, MIME string
	Data       []byte
}

// Render makes a file that opens with title as its heading. Its errors say what to change.
func Render(title, markdown string, format Format, images ...Image) (File, error) {
	title = strings.Join(strings.Fields(clean(title)), " ")
	switch {
	case title == "":
		return File{}, errors.New("the document needs a title")
	case len(title)+len(markdown) > MaxBytes:
		return File{}, fmt.Errorf("the document is over %d kB: shorten it, or split it in two", MaxBytes/1000)
	}
	markdown = withTitle(title, clean(markdown))
	if err := checkImages(markdown, images); err != nil {
		return File{}, err
	}
	name := FileStem(title) + "." + string(format)
	switch format {
	case Markdown:
		return File{name, "text/markdown; charset=utf-8", []byte(defuse(markdown, images...))}, nil
	case HTML:
		return File{name, "text/html; charset=utf-8", []byte(page(title, markdown, images))}, nil
	case DOCX:
		data, err := onPaper(writeDOCX, title, parse(markdown, images...).blocks())
		return File{name, "application/vnd.openxmlformats-officedocument.wordprocessingml.document", data}, err
	case PDF:
		data, err := onPaper(writePDF, title, parse(markdown, images...).blocks())
		return File{name, "application/pdf", data}, err
	}
	return File{}, fmt.Errorf("there is no format %q: use %s, %s, %s or %s", format, Markdown, HTML, DOCX, PDF)
}

// clean leaves valid UTF-8 with one kind of line end and no other control character but tab.
func clean(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return ' '
		}
		return c
	}, text)
}

var headingSyntax = regexp.MustCompile("[\\\\`*_~\\[\\]]|#+$|&#?\\w+;")

func withTitle(title, markdown string) string {
	markdown = strings.TrimRight(strings.TrimLeft(markdown, "\n"), " \t\n") + "\n"
	doc := parse(markdown)
	if heading, ok := doc.root.FirstChild().(*ast.Heading); ok {
		if strings.EqualFold(letters(doc.inlineText(heading)), letters(title)) {
			return markdown
		}
	}
	return "# " + headingSyntax.ReplaceAllString(title, `\$0`) + "\n\n" + markdown
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M, unicode.N) })
}

func letters(text string) string { return strings.Join(words(text), "") }

var windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)

// FileStem keeps the title's words, in any script, in a form that every file system takes.
func FileStem(title string) string {
	const maxBytes = 100
	stem := strings.ToLower(strings.Join(words(strings.NewReplacer("'", "", "’", "", "\uFE0F", "").Replace(title)), "-"))
	stem = strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), maxBytes)], ""), "-")
	if windowsDevice.MatchString(stem) {
		return stem + "-document"
	}
	return cmp.Or(stem, "document")
}

// What rendering was measured to take at most.
const (
	// textCopies is for a table of nearly empty cells. Prose takes a tenth of it.
	textCopies  = 900
	imageCopies = 5
	pdfFonts    = 10 << 20
)

// Share waits for the memory that it takes to render a text in a format.
func Share(ctx context.Context, markdown string, format Format, images ...Image) (*memory.Share, error) {
	need := textCopies*len(markdown) + imageCopies*shownBytes(markdown, images)
	if format == PDF {
		need += pdfFonts
	}
	_, share, err := memory.Take(ctx, memory.Parsing, need)
	return share, err
}
