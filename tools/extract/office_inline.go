package extract

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// inline returns all that is below an element as running text.
func (w *officeWriter) inline(parent *element) string {
	var text strings.Builder
	w.runs(&text, parent)
	return strings.TrimSpace(text.String())
}

func (w *officeWriter) runs(text *strings.Builder, parent *element) {
	for _, e := range parent.children() {
		if isUnseen(e) || text.Len()+w.text.Len() > 2*MaxTextBytes {
			continue
		}
		if whole, ok := w.leaf(e, parent); ok {
			text.WriteString(whole)
			continue
		}
		before, after := w.marks(e, parent)
		text.WriteString(before)
		w.runs(text, e)
		text.WriteString(after)
	}
}

// leaf returns the text of an element that is read as a whole.
func (w *officeWriter) leaf(e, parent *element) (text string, ok bool) {
	switch e.XMLName.Local {
	case "t", "text":
		return inFont(fontOf(parent), withSymbols(parent, e.Text)), len(e.Children) == 0 // SmartArt has paragraphs in it.
	case "tab", "ptab":
		return "\t", true
	case "br", "cr":
		return "\n", true
	case "noBreakHyphen":
		return "-", true
	case "footnoteReference", "endnoteReference", "commentReference":
		return noteMark(e), true
	case "sym", "symEx":
		return w.symbol(e), true
	case "checkBox":
		return tickBox(e.isOn("checked") || e.child("checked") == nil && e.isOn("default")), true
	case "ddList":
		return chosenEntry(e), true
	case "textpath": // a watermark
		return e.attr("string") + " ", true
	case "relIds": // SmartArt, whose words are in a part of their own
		return w.diagram(w.links.targets[e.attr("dm")]), true
	}
	if kind := unreadKind(e); kind != "" && !w.inMargin { // A picture in a margin is a logo.
		return w.skip(kind), true
	}
	return "", false
}

func unreadKind(e *element) string {
	switch e.XMLName.Local {
	case "pic", "imagedata":
		return "picture"
	case "object", "altChunk":
		return "embedded file"
	case "graphicData":
		return map[string]string{"chart": "chart", "chartex": "chart", "ole": "embedded file"}[path.Base(e.attr("uri"))]
	}
	return ""
}

func (w *officeWriter) diagram(part string) string {
	links := w.links
	defer func() { w.links = links }()
	w.links = relations{} // So that it cannot refer to itself.
	return w.inline(w.part(part))
}

func (w *officeWriter) symbol(e *element) string {
	code, _ := strconv.ParseInt(e.attr("char"), 16, 32) // 0, which no font has, if malformed
	if text := inFont(e.attr("font"), string(rune(code))); code != 0 && !strings.ContainsFunc(text, isUnknownSymbol) {
		return text
	}
	return w.skip("symbol")
}

func chosenEntry(list *element) string {
	entries, chosen := find(nil, list, "listEntry"), list.number("result")
	if list.child("result") == nil {
		chosen = list.number("default")
	}
	if chosen < 0 || chosen >= len(entries) {
		return ""
	}
	return entries[chosen].attr("val")
}

// marks returns what goes around an element, where its meaning would be lost without.
func (w *officeWriter) marks(e, parent *element) (before, after string) {
	switch e.XMLName.Local {
	case "p":
		return "\n", ""
	case "txbxContent":
		return "", "\n"
	case "tc": // of a table within a cell or a box. In a margin, a table is only layout.
		if !w.inMargin {
			return " [", " ]"
		}
	case "tr":
		if !w.inMargin {
			return "\n", ";"
		}
	case "hyperlink":
		return link(w.links.of(e))
	case "r":
		if e.child("t") == nil {
			return "", ""
		}
		return w.runMarks(e.child("rPr"))
	}
	return formulaMarks(e, parent)
}

func link(address string) (before, after string) {
	if !strings.Contains(address, ":") {
		return "", ""
	}
	return "[", "](" + address + ")"
}

// runMarks reads a run's properties, which Word writes as children and PowerPoint as attributes.
func (w *officeWriter) runMarks(properties *element) (before, after string) {
	before, after = link(w.links.of(properties.child("hlinkClick")))
	if properties.isOn("strike") || properties.isOn("dstrike") || cmp.Or(properties.attr("strike"), "noStrike") != "noStrike" {
		before, after = before+"~~", "~~"+after
	}
	// As in HTML, 10 and a raised 6 must not read as 106.
	switch raised, _ := strconv.Atoi(properties.attr("baseline")); {
	case raised > 0 || properties.value("vertAlign") == "superscript":
		before += "^"
	case raised < 0 || properties.value("vertAlign") == "subscript":
		before += "_"
	}
	return before, after
}
