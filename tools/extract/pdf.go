package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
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

// readPDF first tries in little memory, which is enough for most. How much a file needs shows only in the reading.
func readPDF(ctx context.Context, from source) (Content, error) {
	pool, err := acquireEngine(ctx)
	if err != nil {
		return Content{}, fmt.Errorf("the PDF reader cannot start: %w", err)
	}
	defer pdfEngine.release()
	if len(from.data) <= maxUsualPDF {
		usual := &instanceMemory{limit: usualPDFMemory}
		if content, err := readPDFIn(ctx, pool, usual, from.data); !usual.outgrown.Load() {
			return content, err
		}
	}
	return readPDFIn(ctx, pool, &instanceMemory{limit: maxPDFMemory}, from.data)
}

func readPDFIn(ctx context.Context, pool pdfium.Pool, room *instanceMemory, data []byte) (Content, error) {
	_, share, err := memory.Take(ctx, memory.Parsing, room.need())
	if err != nil {
		return Content{}, err
	}
	defer share.Release()
	engine, stop, err := newInstance(ctx, pool, room)
	if err != nil {
		return Content{}, fmt.Errorf("the PDF reader cannot start: %w", err)
	}
	defer stop()
	return within(ctx, 0, errPDFDamaged, func(context.Context) (Content, error) { return pdfContent(engine, data) })
}

func pdfContent(engine pdfium.Pdfium, data []byte) (Content, error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return Content{}, errEncrypted
	}
	if err != nil {
		return Content{}, errPDFDamaged
	}
	content, err := pdfPages(engine, opened.Document)
	if err != nil {
		return Content{}, err
	}
	content.Title = shortTitle(inquire(engine.FPDF_GetMetaText, requests.FPDF_GetMetaText{Document: opened.Document, Tag: "Title"}).Value)
	if inquire(engine.FPDF_GetFormType, requests.FPDF_GetFormType{Document: opened.Document}).FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		content.Remarks = append(content.Remarks, "It is an XFA form, whose fields were not read: print it to a new PDF.")
	}
	embedded := inquire(engine.FPDFDoc_GetAttachmentCount, requests.FPDFDoc_GetAttachmentCount{Document: opened.Document}).AttachmentCount
	content.Remarks = append(content.Remarks, omissions{"embedded file": embedded}.remarks()...)
	return content.withRemarksOnTop(), nil
}

func pdfPages(engine pdfium.Pdfium, document references.FPDF_DOCUMENT) (Content, error) {
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document})
	if err != nil {
		return Content{}, errPDFDamaged
	}
	if count.PageCount > maxPDFPages {
		return Content{}, fmt.Errorf("the PDF has more than the limit of %d pages", maxPDFPages)
	}
	var w pdfWriter
	var flaws []flaw
	for index := range count.PageCount {
		page := pdfPage{engine: engine, document: document, index: index}
		lines, flaw, err := page.read()
		if err != nil {
			return Content{}, errPDFDamaged
		}
		flaws = append(flaws, flaw)
		if w.page(lines); w.text.Len() > MaxTextBytes {
			return Content{}, errTooMuchText
		}
	}
	if !strings.ContainsFunc(w.text.String(), func(c rune) bool { return unicode.In(c, unicode.L, unicode.N) }) {
		return Content{}, errScanned
	}
	return Content{Text: strings.TrimSpace(w.text.String()), Remarks: flawRemarks(flaws)}, nil
}
