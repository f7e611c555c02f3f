package extract

import (
	"context"
	"strings"
	"unicode"
)

func readDOCX(ctx context.Context, from source) (Content, error) {
	return readOffice(ctx, from.data, (*officeWriter).document)
}

func (w *officeWriter) document(main string) {
	body, related := w.required(main, "document").child("body"), w.relations(main)
	w.styles, w.lists = readStyles(w.part(related.first("styles"))), readLists(w.part(related.first("numbering")))
	evenPages := w.part(related.first("settings")).isOn("evenAndOddHeaders")
	w.margins(body, related, "header", evenPages)
	w.links = related
	w.blocks(body)
	w.margins(body, related, "footer", evenPages)
	for _, kind := range []string{"footnotes", "endnotes", "comments"} {
		if name := related.first(kind); name != "" {
			w.links = w.relations(name)
			w.notes(w.part(name))
		}
	}
}

// margins writes each different header or footer once, unless it is only a page's number.
func (w *officeWriter) margins(body *element, related relations, kind string, evenPages bool) {
	w.inMargin = true
	defer func() { w.inMargin = false }()
	written := map[string]bool{}
	for _, section := range sections(body) {
		for _, reference := range find(nil, section, kind+"Reference") {
			// Word keeps one that is turned off, and does not show it.
			if pages := reference.attr("type"); pages == "first" && !section.isOn("titlePg") || pages == "even" && !evenPages {
				continue
			}
			w.links = w.relations(related.of(reference))
			text := oneLine(w.inline(w.part(related.of(reference))))
			if isPageNumber := len(text) <= 3 && !strings.ContainsFunc(text, unicode.IsLetter); !isPageNumber && !written[text] {
				written[text] = true
				w.aside("Page "+kind, text)
			}
		}
	}
}

// sections returns the properties of each section. All but the last are kept in the paragraph that ends it.
func sections(body *element) []*element {
	var all []*element
	for _, p := range find(nil, body, "p") {
		if section := p.child("pPr").child("sectPr"); section != nil {
			all = append(all, section)
		}
	}
	return append(all, body.child("sectPr"))
}

func (w *officeWriter) notes(part *element) {
	for _, note := range part.children() {
		text := oneLine(w.inline(note))
		if author := note.attr("author"); author != "" && text != "" {
			text = "Comment by " + oneLine(author) + ": " + text
		}
		w.aside(noteMark(note), text)
	}
}

// noteMark is the same for a note and for a reference to it: [^f1] for a footnote, [^e1] for an endnote, [^c1] for a comment.
func noteMark(e *element) string { return "[^" + e.XMLName.Local[:1] + e.attr("id") + "]" }
