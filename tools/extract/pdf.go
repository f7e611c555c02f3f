package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"chief/memory"
)

const (
	maxPDFPages  = 2000
	maxPageChars = 200_000
)

var (
	errPDFDamaged = errors.New("the file is damaged, is not a PDF, or needs too much memory to read")
	errEncrypted  = errors.New("the file is encrypted: a copy without a password is needed")
	errScanned    = errors.New("the PDF has no text, so it is probably a scan: it needs text recognition (OCR) first")
)

func readPDF(ctx context.Context, from source) (Content, error) {
	_, share, err := memory.Take(ctx, memory.Parsing, pdfNeed)
	if err != nil {
		return Content{}, err
	}
	defer share.Release()
	pool, err := pdfEngine.acquire()
	if err != nil {
		return Content{}, fmt.Errorf("the PDF reader cannot start: %w", err)
	}
	defer pdfEngine.release()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Content{}, fmt.Errorf("the PDF reader cannot start: %w", err)
	}
	// Kill, unlike Close, runs no more code in an instance that the file may have broken.
	defer func() { _ = engine.Kill() }()
	return within(ctx, 0, errPDFDamaged, func(context.Context) (Content, error) { return pdfContent(engine, from.data) })
}

func pdfContent(engine pdfium.Pdfium, data []byte) (Content, error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return Content{}, errEncrypted
	}
	if err != nil {
		return Content{}, errPDFDamaged
	}
	text, err := pdfText(engine, opened.Document)
	if err != nil {
		return Content{}, err
	}
	content := Content{Text: text}
	if title, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: "Title"}); err == nil {
		content.Title = shortTitle(title.Value)
	}
	return content, nil
}

func pdfText(engine pdfium.Pdfium, document references.FPDF_DOCUMENT) (string, error) {
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document})
	if err != nil {
		return "", errPDFDamaged
	}
	if count.PageCount > maxPDFPages {
		return "", fmt.Errorf("the PDF has more than the limit of %d pages", maxPDFPages)
	}
	var text strings.Builder
	for number := range count.PageCount {
		page := pdfPage{engine: engine}
		lines, err := page.read(requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: number}})
		if err != nil {
			return "", errPDFDamaged
		}
		if text.WriteString(pageMarkdown(lines)); text.Len() > MaxTextBytes {
			return "", errTooMuchText
		}
	}
	if !strings.ContainsFunc(text.String(), func(c rune) bool { return unicode.In(c, unicode.L, unicode.N) }) {
		return "", errScanned
	}
	return strings.TrimSpace(text.String()), nil
}
