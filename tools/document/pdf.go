package document

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"codeberg.org/go-pdf/fpdf"
)

const (
	bodyFontSize  = 10.5
	codeFontSize  = 8.5
	codePadding   = 6.0
	blockGap      = 8.0
	tightGap      = 2.5
	headingMargin = 10.0
)

// pdf sets blocks on pages, from the top down.
type pdf struct {
	out      *fpdf.Fpdf
	typeface *typeface
	paper    paper
	y        float64 // where the next line starts
	outline  []int   // the levels of the headings that lead here
}

func writePDF(title string, blocks []block, typeface *typeface) ([]byte, error) {
	heading := []span{{text: title}}
	texts := [][]span{heading}
	for _, b := range blocks {
		texts = append(append(texts, b.spans), slices.Concat(b.table.rows...)...)
	}
	for _, spans := range texts {
		if err := typeface.makePrintable(spans); err != nil {
			return nil, err
		}
	}

	p := &pdf{typeface: typeface, paper: paperFor(blocks, typeface.measure)}
	p.out = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: p.paper.width, Ht: p.paper.height}})
	p.out.SetTitle(textOf(heading), true)
	p.out.SetFooterFunc(p.pageNumber)
	p.newPage()
	for i, b := range blocks {
		if b.kind == headingBlock && i+1 < len(blocks) {
			p.need(heightOf(p.lines(b)) + headingMargin + blockGap + p.opening(blocks[i+1]))
		}
		p.block(b)
	}
	var file bytes.Buffer
	if err := p.out.Output(&file); err != nil {
		return nil, fmt.Errorf("the PDF cannot be written: %w", err)
	}
	return file.Bytes(), nil
}

func (p *pdf) newPage() {
	p.out.AddPage()
	p.y = margin
}

func (p *pdf) room() float64 { return p.paper.height - margin - p.y }

// need turns the page unless this one has room, or is still empty.
func (p *pdf) need(height float64) {
	if height > p.room() && p.y > margin {
		p.newPage()
	}
}

func (p *pdf) pageNumber() {
	number := p.label(strconv.Itoa(p.out.PageNo()), codeFontSize)
	p.draw(number, (p.paper.width-number.width)/2, p.paper.height-margin*0.7, softInk)
}

func (p *pdf) label(text string, size float64) line {
	return p.wrap([]span{{text: text}}, setting{width: p.paper.width, size: size})[0]
}

// opening is the height of as much of a block as must share a page with the heading before it.
func (p *pdf) opening(b block) float64 {
	const headerAndRow = 90
	if b.kind == tableBlock || b.kind == headingBlock {
		return headerAndRow
	}
	lines := p.lines(b)
	return heightOf(lines[:min(2, len(lines))]) + 2*codePadding
}

func (p *pdf) lines(b block) []line {
	set := setting{width: p.paper.textWidth() - indentAt(b.depth), size: bodyFontSize}
	switch b.kind {
	case headingBlock:
		set.size, set.bold = headingSizes[b.level-1], true
	case codeLinesBlock:
		set.size, set.code, set.width = codeFontSize, true, set.width-2*codePadding
	}
	return p.wrap(b.spans, set)
}

func (p *pdf) block(b block) {
	gap := blockGap
	switch b.kind {
	case tableBlock:
		p.table(b)
		gap += tightGap
	case codeLinesBlock:
		p.code(b)
	case ruleBlock:
		p.need(2 * blockGap)
		p.fill(margin+indentAt(b.depth), p.y+blockGap/2, p.paper.textWidth()-indentAt(b.depth), 0.6, ruleColor)
		p.y += blockGap
	case headingBlock:
		if p.y > margin {
			p.y += headingMargin
		}
		p.paragraph(b)
		gap /= 2
	case paragraphBlock:
		p.paragraph(b)
		if b.tight {
			gap = tightGap
		}
	}
	p.y += gap
}

func (p *pdf) paragraph(b block) {
	left, color := margin+indentAt(b.depth), ink
	if len(b.quotes) > 0 {
		color = softInk
	}
	lines := p.lines(b)
	for i, l := range lines {
		p.need(l.height)
		if (i == 0 || i == len(lines)-2) && l.image == nil { // No first or last line stands alone on a page.
			p.need(heightOf(lines[i:min(i+2, len(lines))]))
		}
		if i == 0 {
			p.mark(b, left, color)
		}
		for _, depth := range b.quotes {
			p.fill(margin+indentAt(depth)+blockGap/2, p.y-blockGap/2, 2.2, l.height+blockGap, ruleColor)
		}
		p.draw(l, left, p.y, color)
		p.y += l.height
	}
}

// mark adds what goes with a block's first line: a list's marker, or a heading's entry in the outline.
func (p *pdf) mark(b block, left float64, color rgb) {
	if b.item != nil {
		text := bulletAt(b.lists - 1)
		if b.item.list.IsOrdered() {
			text = strconv.Itoa(b.item.number) + "."
		}
		marker := p.label(text, bodyFontSize)
		p.draw(marker, left-marker.width-indentStep/3, p.y, color)
	}
	if b.kind == headingBlock {
		p.outline = append(slices.DeleteFunc(p.outline, func(level int) bool { return level >= b.level }), b.level)
		p.useFace(&p.typeface.regular, "", bodyFontSize) // The library encodes a bookmark to suit the current font.
		p.out.Bookmark(textOf(slices.DeleteFunc(slices.Clone(b.spans), func(s span) bool { return s.image != nil })), len(p.outline)-1, p.y)
	}
}

func (p *pdf) code(b block) {
	left, width := margin+indentAt(b.depth), p.paper.textWidth()-indentAt(b.depth)
	lines := p.lines(b)
	p.need(heightOf(lines[:min(3, len(lines))]) + 2*codePadding)
	for len(lines) > 0 {
		p.need(lines[0].height + 2*codePadding)
		var here []line
		here, lines = cutLines(lines, p.room()-2*codePadding)
		height := heightOf(here) + 2*codePadding
		p.fill(left, p.y, width, height, tint)
		p.drawLines(here, left+codePadding, p.y+codePadding, func(line) float64 { return 0 })
		p.y += height
	}
}

// cutLines returns the lines that fit a height, one at least, and the rest.
func cutLines(lines []line, height float64) (fitting, rest []line) {
	for i, l := range lines {
		if height -= l.height; height < 0 && i > 0 {
			return lines[:i], lines[i:]
		}
	}
	return lines, nil
}
