package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

const lineSpacing = 1.42

// line is a row of glyphs, or an image.
type line struct {
	glyphs              []glyph
	image               *Image
	width, height, size float64
}

type glyph struct {
	char  rune
	width float64
	face  *face
	style *style
}

// setting is how text is to be set.
type setting struct {
	width, size float64
	bold, code  bool
}

// wrap breaks spans into lines. An image has a line to itself, and no text at all is one empty line.
func (p *pdf) wrap(spans []span, set setting) []line {
	var lines []line
	var pending []glyph
	for _, s := range spans {
		if s.image != nil {
			width, height := s.image.fit(set.width, p.paper.maxImageHeight())
			lines = append(lines, breakLines(pending, set)...)
			lines, pending = append(lines, line{image: s.image, width: width, height: height}), nil
			continue
		}
		s.bold, s.code = s.bold || set.bold, s.code || set.code
		for _, c := range s.text {
			f := p.typeface.faceFor(c, s.style)
			pending = append(pending, glyph{c, max(0, f.width(c)) * set.size, f, &s.style})
		}
	}
	if lines = append(lines, breakLines(pending, set)...); len(lines) == 0 {
		return []line{{height: set.size * lineSpacing, size: set.size}}
	}
	return lines
}

func breakLines(glyphs []glyph, set setting) []line {
	var lines []line
	for len(glyphs) > 0 {
		end := lineEnd(glyphs, set.width)
		l := line{height: set.size * lineSpacing, size: set.size}
		for i, g := range glyphs[:end] {
			// Only code keeps leading and repeated spaces; elsewhere they are what an emoji left behind.
			if g.char != '\n' && (g.char != ' ' || g.style.code || i > 0 && glyphs[i-1].char != ' ') {
				l.glyphs = append(l.glyphs, g)
			}
		}
		for _, g := range slices.Backward(l.glyphs) {
			if g.char != ' ' || l.width > 0 {
				l.width += g.width
			}
		}
		lines, glyphs = append(lines, l), glyphs[end:]
	}
	return lines
}

// lineEnd counts the glyphs of the first line. It ends after a space if it can, then after a joint of a long word
// such as an address, and otherwise where the room does.
func lineEnd(glyphs []glyph, room float64) int {
	afterSpace, afterJoint := 0, 0
	for i, g := range glyphs {
		room -= g.width
		switch {
		case g.char == '\n':
			return i + 1
		case g.char == ' ':
			afterSpace = i + 1
		case room < 0 && i > 0:
			return cmp.Or(afterSpace, afterJoint, i)
		case i > 0 && strings.ContainsRune("/-_&?@", g.char):
			afterJoint = i + 1
		}
	}
	return len(glyphs)
}

func heightOf(lines []line) (height float64) {
	for _, l := range lines {
		height += l.height
	}
	return height
}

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
