package extract

import (
	"cmp"
	"math"
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const maxAnnotations = 5000 // on one page

type rectangle = structs.FPDF_FS_RECTF

// entry is what somebody added to a page: a form's field, typed text or a comment.
type entry struct {
	label, value string
	area         rectangle
	// onlyDrawn is set if the value has to be read from how the field looks: it is kept in a parent, or as a code.
	onlyDrawn bool
}

// entries returns what was added to the page, each as one word. It must be the last thing that is read of it.
func (p *pdfPage) entries() (words []word) {
	count := inquire(p.engine.FPDFPage_GetAnnotCount, requests.FPDFPage_GetAnnotCount{Page: p.page}).Count
	var entries []entry
	for i := range min(count, maxAnnotations) {
		annotation := inquire(p.engine.FPDFPage_GetAnnot, requests.FPDFPage_GetAnnot{Page: p.page, Index: i}).Annotation
		entries = append(entries, p.entry(annotation))
		inquire(p.engine.FPDFPage_CloseAnnot, requests.FPDFPage_CloseAnnot{Annotation: annotation})
	}
	p.readDrawn(entries)
	for _, e := range entries {
		w := p.place(e.area)
		if w.text = oneLine(e.value); w.text == "" {
			continue
		}
		if e.label != "" {
			w.text = "[" + oneLine(e.label) + ": " + w.text + "]"
		}
		words = append(words, w)
	}
	return words
}

func (p *pdfPage) entry(annotation references.FPDF_ANNOTATION) entry {
	get := func(key string) string {
		return inquire(p.engine.FPDFAnnot_GetStringValue, requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key}).Value
	}
	kind := inquire(p.engine.FPDFAnnot_GetSubtype, requests.FPDFAnnot_GetSubtype{Annotation: annotation}).Subtype
	flags := inquire(p.engine.FPDFAnnot_GetFlags, requests.FPDFAnnot_GetFlags{Annotation: annotation}).Flags
	if kind == enums.FPDF_ANNOT_SUBTYPE_LINK || kind == enums.FPDF_ANNOT_SUBTYPE_POPUP ||
		flags&(enums.FPDF_ANNOT_FLAG_HIDDEN|enums.FPDF_ANNOT_FLAG_NOVIEW) != 0 {
		return entry{}
	}
	e := entry{area: inquire(p.engine.FPDFAnnot_GetRect, requests.FPDFAnnot_GetRect{Annotation: annotation}).Rect}
	switch field, state := get("FT"), cmp.Or(get("AS"), get("V")); {
	case kind == enums.FPDF_ANNOT_SUBTYPE_FREETEXT:
		e.value = get("Contents")
	case kind != enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		e.label, e.value = "Comment", get("Contents")
	case field == "Btn" && state != "", field == "" && get("AS") != "":
		e.label, e.value = get("TU"), tickBox(state != "Off")
	default:
		e.label, e.value = get("TU"), get("V")
		e.onlyDrawn = e.value == "" || field == "Ch"
	}
	return e
}

// readDrawn prints the fields onto the page, and takes the text that then appears in each.
// PDFium's own form interface would keep a stopped instance's memory for good.
func (p *pdfPage) readDrawn(entries []entry) {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.onlyDrawn }) {
		return
	}
	textIn := func(e entry) string {
		if !e.onlyDrawn {
			return ""
		}
		return inquire(p.engine.FPDFText_GetBoundedText, requests.FPDFText_GetBoundedText{
			TextPage: p.text, Left: float64(e.area.Left), Top: float64(e.area.Top), Right: float64(e.area.Right), Bottom: float64(e.area.Bottom),
		}).Text
	}
	var printed []string
	for _, e := range entries {
		printed = append(printed, oneLine(textIn(e)))
	}
	inquire(p.engine.FPDFPage_Flatten, requests.FPDFPage_Flatten{Page: p.page, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	p.close()
	p.open()
	for i, e := range entries {
		if drawn := oneLine(textIn(e)); drawn != printed[i] {
			entries[i].value = drawn
		}
	}
}

// insert puts an entry into the nearest line that is level with it, or else under the nearest line above.
func insert(lines [][]word, entry word) [][]word {
	const notLevel = 1e6 // farther than anything on a page
	nearest, least := -1, math.Inf(1)
	for i, line := range lines {
		distance := max(line[0].left-entry.right, entry.left-last(line).right, 0)
		if !line[0].isLevelWith(entry) {
			if line[0].top < entry.top {
				continue
			}
			distance += notLevel + line[0].top - entry.top
		}
		if distance < least {
			nearest, least = i, distance
		}
	}
	if nearest < 0 {
		return slices.Insert(lines, 0, []word{entry})
	}
	line := lines[nearest]
	if !line[0].isLevelWith(entry) {
		entry.bottom = entry.top - line[0].height() // A tall field is no heading.
		return slices.Insert(lines, nearest+1, []word{entry})
	}
	entry.top, entry.bottom, entry.afterWrittenSpace = line[0].top, line[0].bottom, true
	at := len(line)
	for at > 0 && line[at-1].left > entry.left {
		at--
		line[at].afterWrittenSpace = true // Only a wide gap parts a box from its label.
	}
	lines[nearest] = slices.Insert(line, at, entry)
	return lines
}
