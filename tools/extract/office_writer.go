package extract

import (
	"slices"
	"strings"
)

// officeWriter writes a document or a deck as Markdown, as it reads with every tracked change accepted.
// Word and PowerPoint give paragraphs, runs and tables the same names.
type officeWriter struct {
	archive
	text             strings.Builder
	styles           styles
	lists            map[string]list
	links            relations // of the part that is being written
	inList, inMargin bool
	unread           omissions
}

// skip counts a thing that cannot be read, and returns what stands for it in the text.
func (w *officeWriter) skip(kind string) string {
	w.unread[kind]++
	return "[" + kind + ", not read]"
}

// write stops a little past the limit, which the caller then sees.
func (w *officeWriter) write(text string) {
	if w.text.Len() <= MaxTextBytes {
		w.text.WriteString(text)
	}
}

// startBlock leaves a blank line, except between the items of a list.
func (w *officeWriter) startBlock(item bool) {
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
	case "pPr", "rPr", "endParaRPr", "lstStyle", "del", "moveFrom", "Fallback":
		return true
	case "r":
		return e.child("rPr").isOn("vanish")
	case "tr":
		return e.child("trPr").child("del") != nil
	}
	return false
}

func (w *officeWriter) blocks(parent *element) {
	for _, block := range find(nil, parent, "p", "tbl", "altChunk") {
		switch block.XMLName.Local {
		case "tbl":
			w.table(block)
		case "p":
			w.paragraph(block)
		default:
			w.figure(block)
		}
	}
}

// figure writes something that is no text, but stands where a paragraph would.
func (w *officeWriter) figure(e *element) { w.paragraph(&element{Children: []*element{e}}) }

func (w *officeWriter) paragraph(p *element) {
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

func (w *officeWriter) table(table *element) {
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

// aside writes what stands beside the text, such as a note or a page's header, under a label.
func (w *officeWriter) aside(label, text string) {
	if text != "" {
		w.startBlock(false)
		w.write(label + ": " + text)
	}
}
