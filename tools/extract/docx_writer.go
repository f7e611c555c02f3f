package extract

import (
	"slices"
	"strings"
)

// docxWriter writes a document as Markdown, as it reads with every tracked change accepted.
type docxWriter struct {
	text   strings.Builder
	styles styles
	lists  map[string]list
	links  map[string]string
	inList bool
}

func newDOCXWriter(styles, numbering *element) *docxWriter {
	return &docxWriter{styles: readStyles(styles), lists: readLists(numbering)}
}

// write stops a little past the limit, which the caller then sees.
func (w *docxWriter) write(text string) {
	if w.text.Len() <= MaxTextBytes {
		w.text.WriteString(text)
	}
}

// startBlock leaves a blank line, except between the items of a list.
func (w *docxWriter) startBlock(item bool) {
	if !item || !w.inList {
		w.write("\n")
	}
	w.write("\n")
	w.inList = item
}

// find lists the outermost elements of the given names below parent, through wrappers such as content controls.
func find(found []*element, parent *element, names ...string) []*element {
	for _, child := range parent.children() {
		switch {
		case isUnseen(child):
		case slices.Contains(names, child.XMLName.Local):
			found = append(found, child)
		default:
			found = find(found, child, names...)
		}
	}
	return found
}

// isUnseen is true of properties, deleted and hidden text, and the second copy of a text box.
func isUnseen(e *element) bool {
	switch e.XMLName.Local {
	case "pPr", "del", "moveFrom", "Fallback":
		return true
	case "r":
		return e.child("rPr").isOn("vanish")
	case "tr":
		return e.child("trPr").child("del") != nil
	}
	return false
}

func (w *docxWriter) blocks(parent *element) {
	for _, block := range find(nil, parent, "p", "tbl") {
		if block.XMLName.Local == "tbl" {
			w.table(block)
		} else {
			w.paragraph(block)
		}
	}
}

func (w *docxWriter) paragraph(p *element) {
	text := w.inline(p)
	if text == "" {
		return
	}
	style := w.styles.resolve(styleOf(p.child("pPr")))
	list, isItem := w.lists[style.list]
	if isItem {
		text = strings.TrimLeft(list.next(style.level)+" "+text, " ")
	}
	w.startBlock(isItem && style.heading == 0)
	switch {
	case style.heading > 0:
		w.write(strings.Repeat("#", min(style.heading, 6)) + " " + oneLine(text))
	case isItem:
		w.write(strings.Repeat("   ", style.level) + text)
	default:
		w.write(text)
	}
}

func (w *docxWriter) table(table *element) {
	w.startBlock(false)
	for i, row := range find(nil, table, "tr") {
		if i > 0 {
			w.write("\n")
		}
		columns := min(max(row.child("trPr").number("gridBefore"), 0), maxColumns)
		w.write("|" + strings.Repeat(" |", columns))
		for _, cell := range find(nil, row, "tc") {
			width := min(max(cell.child("tcPr").number("gridSpan"), 1), maxColumns)
			w.write(" " + strings.ReplaceAll(oneLine(w.inline(cell)), "|", `\|`) + strings.Repeat(" |", width))
			columns += width
		}
		if i == 0 {
			w.write("\n|" + strings.Repeat("---|", min(columns, maxColumns)))
		}
	}
}

func (w *docxWriter) notes(part *element) {
	for _, note := range part.children() {
		if text := oneLine(w.inline(note)); text != "" {
			w.startBlock(false)
			w.write(noteMark(note) + ": " + text)
		}
	}
}

// noteMark is the same for a note and for a reference to it: [^f1] for a footnote, [^e1] for an endnote.
func noteMark(e *element) string { return "[^" + e.XMLName.Local[:1] + e.attr("id") + "]" }

func (w *docxWriter) inline(parent *element) string {
	var text strings.Builder
	w.runs(&text, parent)
	return strings.TrimSpace(text.String())
}

func (w *docxWriter) runs(text *strings.Builder, parent *element) {
	for _, e := range parent.children() {
		if isUnseen(e) || text.Len()+w.text.Len() > 2*MaxTextBytes {
			continue
		}
		switch e.XMLName.Local {
		case "t":
			text.WriteString(e.Text)
		case "tab", "ptab":
			text.WriteString("\t")
		case "br", "cr", "p":
			text.WriteString("\n")
		case "noBreakHyphen":
			text.WriteString("-")
		case "footnoteReference", "endnoteReference":
			text.WriteString(noteMark(e))
		case "r":
			// As in HTML, 10 and a raised 6 must not read as 106.
			if e.child("rPr").value("vertAlign") == "superscript" && e.child("t") != nil {
				text.WriteString("^")
			}
		}
		before, after := w.marks(e)
		text.WriteString(before)
		w.runs(text, e)
		text.WriteString(after)
	}
}

// marks returns the Markdown around an element, where its meaning would be lost without.
func (w *docxWriter) marks(e *element) (before, after string) {
	switch name := e.XMLName.Local; {
	case name == "hyperlink" && w.links[e.attr("id")] != "":
		return "[", "](" + w.links[e.attr("id")] + ")"
	case name == "r" && e.child("rPr").isOn("strike") && e.child("t") != nil:
		return "~~", "~~"
	case name == "txbxContent":
		return "", "\n"
	}
	return "", ""
}
