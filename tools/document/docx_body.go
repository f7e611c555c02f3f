package document

import (
	"fmt"
	"slices"
	"strings"

	extast "github.com/yuin/goldmark/extension/ast"
)

// Word insists on the schema's order of properties, which the functions here keep.

func (d *docx) printf(format string, args ...any) { fmt.Fprintf(&d.Body, format, args...) }

func (d *docx) block(b block) {
	if b.kind == tableBlock {
		d.table(b)
		return
	}
	d.printf(`<w:p><w:pPr><w:pStyle w:val="%s"/>`, paragraphStyle(b))
	if b.item != nil {
		d.printf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, listLevel(b), d.listID(b))
	}
	if b.tight && b.kind == paragraphBlock {
		d.printf(`<w:spacing w:after="50"/>`)
	}
	switch {
	case b.item != nil && b.depth != b.lists:
		d.printf(`<w:ind w:left="%d" w:hanging="%d"/>`, twips(indentAt(b.depth)), twips(indentStep))
	case b.item == nil && b.depth > 0:
		d.printf(`<w:ind w:left="%d"/>`, twips(indentAt(b.depth)))
	}
	d.printf(`</w:pPr>`)
	d.spans(b.spans, d.paper.textWidth()-indentAt(b.depth), 0)
	d.printf(`</w:p>`)
}

func paragraphStyle(b block) string {
	switch {
	case b.kind == headingBlock:
		return fmt.Sprint("Heading", b.level)
	case b.kind == codeLinesBlock:
		return "Code"
	case b.kind == ruleBlock:
		return "Rule"
	case len(b.quotes) > 0:
		return "Quote"
	case b.lists > 0:
		return "ListParagraph"
	}
	return "Normal"
}

func listLevel(b block) int { return min(b.lists, maxIndents) - 1 }

func (d *docx) listID(b block) int {
	list := b.item.list
	if d.listIDs[list] == 0 {
		d.listIDs[list] = len(d.Lists) + 1
		d.Lists = append(d.Lists, docxList{d.listIDs[list], listLevel(b), list.Start, list.IsOrdered()})
	}
	return d.listIDs[list]
}

// spans writes a paragraph's content. A font size of 0 is that of the paragraph's style.
func (d *docx) spans(spans []span, width, fontSize float64) {
	for _, s := range spans {
		switch {
		case s.image != nil:
			d.drawing(s, width)
		case s.link != "":
			d.printf(`<w:hyperlink r:id="link%d">`, len(d.Links))
			d.Links = append(d.Links, s.link)
			d.run(s, fontSize)
			d.printf(`</w:hyperlink>`)
		default:
			d.run(s, fontSize)
		}
	}
}

func (d *docx) run(s span, fontSize float64) {
	d.printf(`<w:r><w:rPr>`)
	switch {
	case s.link != "":
		d.printf(`<w:rStyle w:val="Hyperlink"/>`)
	case s.code:
		d.printf(`<w:rStyle w:val="InlineCode"/>`)
	}
	if s.bold {
		d.printf(`<w:b/><w:bCs/>`)
	}
	if s.italic {
		d.printf(`<w:i/><w:iCs/>`)
	}
	if s.struck {
		d.printf(`<w:strike/>`)
	}
	if fontSize > 0 {
		d.printf(`<w:sz w:val="%d"/>`, int(2*fontSize))
	}
	d.printf(`</w:rPr>`)
	for i, line := range strings.Split(s.text, "\n") {
		if i > 0 {
			d.printf(`<w:br/>`)
		}
		d.printf(`<w:t xml:space="preserve">%s</w:t>`, escapeXML(line))
	}
	d.printf(`</w:r>`)
}

const drawingXML = `<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent cx="%[1]d" cy="%[2]d"/>
<wp:docPr id="%[3]d" name="Picture %[3]d" descr="%[4]s"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>
<pic:nvPicPr><pic:cNvPr id="%[3]d" name="Picture %[3]d"/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="image%[5]d"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="%[1]d" cy="%[2]d"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`

func (d *docx) drawing(s span, maxWidth float64) {
	const unitsPerPoint = 12700
	at := slices.IndexFunc(d.Images, func(i Image) bool { return i.ID == s.image.ID })
	if at < 0 {
		at, d.Images = len(d.Images), append(d.Images, *s.image)
	}
	d.drawings++
	width, height := s.image.fit(maxWidth, d.paper.maxImageHeight())
	d.printf(drawingXML, int(width*unitsPerPoint), int(height*unitsPerPoint), d.drawings, escapeXML(s.text), at)
}

func (d *docx) table(b block) {
	width := d.paper.textWidth() - indentAt(b.depth)
	fit := b.table.fit(width, d.measure)
	d.printf(`<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="%d" w:type="dxa"/><w:tblInd w:w="%d" w:type="dxa"/>`,
		twips(width), twips(indentAt(b.depth)))
	d.printf(`<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="%[1]d" w:type="dxa"/><w:right w:w="%[1]d" w:type="dxa"/></w:tblCellMar>`,
		twips(cellPadding*fit.fontSize))
	d.printf(`<w:tblLook w:val="0020"/></w:tblPr><w:tblGrid>`)
	for _, width := range fit.widths {
		d.printf(`<w:gridCol w:w="%d"/>`, twips(width))
	}
	d.printf(`</w:tblGrid>`)
	for i, row := range b.table.rows {
		d.row(row, i == 0, b.table.alignments, fit)
	}
	// Without a paragraph between them, two tables become one.
	d.printf(`</w:tbl><w:p><w:pPr><w:spacing w:after="0" w:line="200" w:lineRule="exact"/></w:pPr></w:p>`)
}

func (d *docx) row(cells [][]span, header bool, alignments []extast.Alignment, fit tableFit) {
	d.printf(`<w:tr><w:trPr>`)
	// Word cuts off a row that may not be split and is taller than a page.
	const maxWholeRow = 300
	if len(textOf(slices.Concat(cells...))) <= maxWholeRow {
		d.printf(`<w:cantSplit/>`)
	}
	if header {
		d.printf(`<w:tblHeader/>`)
	}
	d.printf(`</w:trPr>`)
	for i, cell := range cells {
		d.printf(`<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/></w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/>`, twips(fit.widths[i]))
		if header {
			d.printf(`<w:keepNext/>`)
		}
		if alignments[i] != extast.AlignNone {
			d.printf(`<w:jc w:val="%s"/>`, alignments[i])
		}
		d.printf(`</w:pPr>`)
		d.spans(cell, fit.widths[i]-2*cellPadding*fit.fontSize, fit.fontSize)
		d.printf(`</w:p></w:tc>`)
	}
	d.printf(`</w:tr>`)
}

func (d *docx) section() {
	orientation := "portrait"
	if d.paper.width > d.paper.height {
		orientation = "landscape"
	}
	d.printf(`<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="%d" w:h="%d" w:orient="%s"/>`,
		twips(d.paper.width), twips(d.paper.height), orientation)
	d.printf(`<w:pgMar w:top="%[1]d" w:right="%[1]d" w:bottom="%[1]d" w:left="%[1]d" w:header="%[2]d" w:footer="%[2]d" w:gutter="0"/></w:sectPr>`,
		twips(margin), twips(margin/2))
}
