package extract

import (
	"cmp"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// word is a run of characters and its place on the page, where y grows upwards.
type word struct {
	text                     string
	left, right, top, bottom float64
	afterWrittenSpace        bool // and not after a gap that PDFium took for a space
}

func (w word) height() float64 { return w.top - w.bottom }

// pdfPage reads one page. It keeps the first error, after which nothing that it returns counts.
type pdfPage struct {
	engine pdfium.Pdfium
	text   references.FPDF_TEXTPAGE
	err    error
}

// read returns the page's lines in reading order.
func (p *pdfPage) read(page requests.Page) ([][]word, error) {
	loaded, err := p.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	p.text = loaded.TextPage
	lines := p.lines(p.chars())
	_, err = p.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.text})
	return lines, cmp.Or(p.err, err)
}

func (p *pdfPage) chars() []rune {
	count, err := p.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.text})
	if err != nil || count.Count < 0 || count.Count > maxPageChars {
		p.err = errPDFDamaged
		return nil
	}
	chars := make([]rune, count.Count)
	for i := range chars {
		char, err := p.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.text, Index: i})
		if err != nil {
			p.err = err
			return nil
		}
		chars[i] = rune(char.Unicode)
	}
	return chars
}

func (p *pdfPage) lines(chars []rune) [][]word {
	var lines [][]word
	newLine := true
	for i := 0; i < len(chars) && p.err == nil; i++ {
		if unicode.IsSpace(chars[i]) {
			newLine = newLine || chars[i] == '\n'
			continue
		}
		first := i
		for i+1 < len(chars) && !unicode.IsSpace(chars[i+1]) {
			i++
		}
		w := p.box(first)
		w.text, w.right = spell(chars[first:i+1]), p.box(i).right
		if newLine {
			lines, newLine = append(lines, nil), false
		} else {
			w.afterWrittenSpace = p.isWritten(first - 1)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], w)
	}
	return lines
}

func (p *pdfPage) box(index int) word {
	box, err := p.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: index})
	if err != nil {
		p.err = err
		return word{}
	}
	return word{left: float64(box.Rect.Left), right: float64(box.Rect.Right), top: float64(box.Rect.Top), bottom: float64(box.Rect.Bottom)}
}

func (p *pdfPage) isWritten(index int) bool {
	char, err := p.engine.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: p.text, Index: index})
	if err != nil {
		p.err = err
		return false
	}
	return !char.IsGenerated
}

// spell turns PDFium's characters into a word.
func spell(chars []rune) string {
	const lineEndHyphen, symbolBullet, wingdingsBullet = 0x02, 0xF0B7, 0xF0A7
	var units []uint16 // A character beyond U+FFFF may come as two halves.
	for i, c := range chars {
		switch c {
		case lineEndHyphen:
			if i+1 == len(chars) || !unicode.IsLower(chars[i+1]) {
				units = append(units, '-')
			}
		case symbolBullet, wingdingsBullet:
			units = append(units, '•')
		default:
			if utf16.IsSurrogate(c) {
				units = append(units, uint16(c))
			} else {
				units = utf16.AppendRune(units, c)
			}
		}
	}
	return string(utf16.Decode(units))
}
