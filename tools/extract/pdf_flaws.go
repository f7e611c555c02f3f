package extract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// flaw is why a page's text is not all that it shows. It ends a sentence that begins with the page.
type flaw string

const (
	scanned     flaw = "a scan or picture, whose words were not read"
	garbled     flaw = "set in a font that hides which letters it draws, so the text may be nonsense"
	rightToLeft flaw = "partly right to left, which is rebuilt from where the letters stand and may be out of order"
)

const (
	// A scan may carry a stamp, a page number or a heading as text.
	maxScanChars = 300
	minScanShare = 0.25 // of the page's area
	// maxObjects is how many of a page's objects are looked at. A blank page has a few, and one of drawn letters more.
	maxObjects, maxBlankObjects = 200, 20
	sampledChars                = 20
)

func (p *pdfPage) flaw(chars []rune) flaw {
	switch {
	case len(chars) <= maxScanChars && p.isPicture(slices.ContainsFunc(chars, unicode.IsLetter)):
		return scanned
	case p.isGarbled(chars):
		return garbled
	case slices.ContainsFunc(chars, isRightToLeft):
		return rightToLeft
	}
	return ""
}

func (p *pdfPage) isPicture(hasText bool) bool {
	count := inquire(p.engine.FPDFPage_CountObjects, requests.FPDFPage_CountObjects{Page: p.page}).Count
	covered := 0.0
	for i := range min(count, maxObjects) {
		object := inquire(p.engine.FPDFPage_GetObject, requests.FPDFPage_GetObject{Page: p.page, Index: i}).PageObject
		if p.holdsImage(object, 2) {
			bounds := inquire(p.engine.FPDFPageObj_GetBounds, requests.FPDFPageObj_GetBounds{PageObject: object})
			covered += float64((bounds.Right - bounds.Left) * (bounds.Top - bounds.Bottom))
		}
	}
	if !hasText {
		return covered > 0 || count > maxBlankObjects
	}
	size := inquire(p.engine.GetPageSize, requests.GetPageSize{Page: p.page})
	return covered > minScanShare*size.Width*size.Height
}

// holdsImage also looks into groups, in which programs that merge PDFs wrap each page.
func (p *pdfPage) holdsImage(object references.FPDF_PAGEOBJECT, depth int) bool {
	kind := inquire(p.engine.FPDFPageObj_GetType, requests.FPDFPageObj_GetType{PageObject: object}).Type
	if kind != enums.FPDF_PAGEOBJ_FORM || depth == 0 {
		return kind == enums.FPDF_PAGEOBJ_IMAGE
	}
	for i := range min(inquire(p.engine.FPDFFormObj_CountObjects, requests.FPDFFormObj_CountObjects{PageObject: object}).Count, maxBlankObjects) {
		inner := inquire(p.engine.FPDFFormObj_GetObject, requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}) //nolint:gosec // It counts from 0.
		if p.holdsImage(inner.PageObject, depth-1) {
			return true
		}
	}
	return false
}

// isGarbled reports whether a third of a sample of the characters have no known meaning.
func (p *pdfPage) isGarbled(chars []rune) bool {
	sampled, unknown := 0, 0
	for i := 0; i < len(chars); i += len(chars)/sampledChars + 1 {
		sampled++
		if inquire(p.engine.FPDFText_HasUnicodeMapError, requests.FPDFText_HasUnicodeMapError{TextPage: p.text, Index: i}).HasUnicodeMapError {
			unknown++
		}
	}
	return 3*unknown > sampled
}

// flawRemarks names the pages that have each flaw, given the flaw of each page.
func flawRemarks(flaws []flaw) (remarks []string) {
	for _, kind := range []flaw{scanned, garbled, rightToLeft} {
		var spans []string
		for i := 0; i < len(flaws); i++ {
			if flaws[i] != kind {
				continue
			}
			span := strconv.Itoa(i + 1)
			for first := i; i+1 < len(flaws) && flaws[i+1] == kind; i++ {
				span = fmt.Sprintf("%d to %d", first+1, i+2)
			}
			spans = append(spans, span)
		}
		if pages := strings.Join(spans, ", "); strings.Contains(pages, " ") {
			remarks = append(remarks, "Each of pages "+pages+" is "+string(kind)+".")
		} else if pages != "" {
			remarks = append(remarks, "Page "+pages+" is "+string(kind)+".")
		}
	}
	return remarks
}
