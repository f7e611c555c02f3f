package document

import (
	"bytes"

	"codeberg.org/go-pdf/fpdf"
)

type rgb struct{ r, g, b int }

var (
	ink       = rgb{0x1F, 0x23, 0x28}
	softInk   = rgb{0x57, 0x60, 0x6A}
	linkColor = rgb{0x1A, 0x5F, 0xB4}
	ruleColor = rgb{0xD8, 0xDC, 0xE1}
	tint      = rgb{0xF3, 0xF4, 0xF6}
)

func (p *pdf) fill(x, y, width, height float64, color rgb) {
	p.out.SetFillColor(color.r, color.g, color.b)
	p.out.Rect(x, y, width, height, "F")
}

// useFace embeds a face when it is first used. The library writes into the font's file, so it gets a copy.
func (p *pdf) useFace(f *face, decoration string, size float64) {
	if !f.embedded {
		p.out.AddUTF8FontFromBytes(f.name, "", bytes.Clone(f.file))
		f.embedded = true
	}
	p.out.SetFont(f.name, decoration, size)
}

func (p *pdf) drawLines(lines []line, x, y float64, shift func(line) float64) {
	for _, l := range lines {
		p.draw(l, x+shift(l), y, ink)
		y += l.height
	}
}

// draw puts a line's top left corner at x, y.
func (p *pdf) draw(l line, x, y float64, color rgb) {
	if l.image != nil {
		options := fpdf.ImageOptions{ImageType: "png"}
		p.out.RegisterImageOptionsReader(l.image.ID, options, bytes.NewReader(l.image.PNG))
		p.out.ImageOptions(l.image.ID, x, y, l.width, l.height, false, options, 0, "")
		return
	}
	for rest := l.glyphs; len(rest) > 0; {
		first, text, width := rest[0], []rune{}, 0.0
		for ; len(rest) > 0 && rest[0].face == first.face && *rest[0].style == *first.style; rest = rest[1:] {
			text, width = append(text, rest[0].char), width+rest[0].width
		}
		decoration, color := "", color
		if first.style.struck {
			decoration += "S"
		}
		if first.style.link != "" {
			decoration, color = decoration+"U", linkColor
			p.out.LinkString(x, y, width, l.height, first.style.link)
		}
		p.useFace(first.face, decoration, l.size)
		p.out.SetTextColor(color.r, color.g, color.b)
		p.out.Text(x, y+l.size*1.05, string(text))
		x += width
	}
}
