package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// word is a run of characters and its place on the page as it is shown, where y grows upwards.
type word struct {
	text                     string
	left, right, top, bottom float64
	afterWrittenSpace        bool // and not after a gap that PDFium took for a space
}

func (w word) width() float64 { return w.right - w.left }

func (w word) height() float64 { return w.top - w.bottom }

// isLevelWith reports whether two words share most of the smaller one's height.
func (w word) isLevelWith(other word) bool {
	return min(w.top, other.top)-max(w.bottom, other.bottom) > min(w.height(), other.height())/2
}

// pdfPage reads one page. It keeps the first error, after which nothing that it returns counts.
type pdfPage struct {
	engine   pdfium.Pdfium
	document references.FPDF_DOCUMENT
	index    int

	page     requests.Page
	text     references.FPDF_TEXTPAGE
	rotation enums.FPDF_PAGE_ROTATION
	err      error
}

// ask makes a call that must succeed.
func ask[Q, A any](p *pdfPage, call func(*Q) (*A, error), request Q) (answer A) {
	got, err := call(&request)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return answer
	}
	return *got
}

// inquire makes a call about something that a PDF may lack, which PDFium reports as an error.
func inquire[Q, A any](call func(*Q) (*A, error), request Q) A {
	return ask(&pdfPage{}, call, request)
}

func (p *pdfPage) open() {
	loaded := ask(p, p.engine.FPDF_LoadPage, requests.FPDF_LoadPage{Document: p.document, Index: p.index})
	p.page = requests.Page{ByReference: &loaded.Page}
	p.text = ask(p, p.engine.FPDFText_LoadPage, requests.FPDFText_LoadPage{Page: p.page}).TextPage
	p.rotation = ask(p, p.engine.FPDFPage_GetRotation, requests.FPDFPage_GetRotation{Page: p.page}).PageRotation
}

func (p *pdfPage) close() {
	ask(p, p.engine.FPDFText_ClosePage, requests.FPDFText_ClosePage{TextPage: p.text})
	ask(p, p.engine.FPDF_ClosePage, requests.FPDF_ClosePage{Page: *p.page.ByReference})
}

// read returns the page's lines in reading order, and what is wrong with them.
func (p *pdfPage) read() ([][]word, flaw, error) {
	p.open()
	chars := p.chars()
	lines, flaw := p.lines(chars), p.flaw(chars)
	for _, entry := range p.entries() {
		lines = insert(lines, entry)
	}
	p.close()
	return lines, flaw, p.err
}

func (p *pdfPage) chars() []rune {
	count := ask(p, p.engine.FPDFText_CountChars, requests.FPDFText_CountChars{TextPage: p.text}).Count
	if count < 0 || count > maxPageChars {
		p.err = errPDFDamaged
	}
	var chars []rune
	for i := 0; i < count && p.err == nil; i++ {
		chars = append(chars, rune(ask(p, p.engine.FPDFText_GetUnicode, requests.FPDFText_GetUnicode{TextPage: p.text, Index: i}).Unicode)) //nolint:gosec // It is a code point.
	}
	return chars
}

func (p *pdfPage) lines(chars []rune) (lines [][]word) {
	for start := 0; start < len(chars) && p.err == nil; {
		line := chars[start:]
		if end := slices.Index(line, '\n'); end >= 0 {
			line = line[:end]
		}
		read := p.words
		if slices.ContainsFunc(line, isRightToLeft) {
			read = p.wordsByPlace
		}
		if words := read(line, start); len(words) > 0 {
			lines = appendLine(lines, words)
		}
		start += len(line) + 1
	}
	return lines
}

// appendLine continues the last line with one that is beside it. PDFium parts them on a page that it takes for vertical.
func appendLine(lines [][]word, line []word) [][]word {
	if n := len(lines) - 1; n >= 0 {
		if end := last(lines[n]); end.isLevelWith(line[0]) && end.right < line[0].left {
			return append(lines[:n], append(lines[n], line...))
		}
	}
	return append(lines, line)
}

func last(line []word) word { return line[len(line)-1] }

// words cuts a line, whose first character is the page's at offset, at its spaces.
func (p *pdfPage) words(line []rune, offset int) (words []word) {
	for i := 0; i < len(line) && p.err == nil; i++ {
		if unicode.IsSpace(line[i]) {
			continue
		}
		first := i
		for i+1 < len(line) && !unicode.IsSpace(line[i+1]) {
			i++
		}
		w := p.box(offset + first)
		w.text, w.right = spell(p.markRaised(line[first:i+1], offset+first)), p.box(offset+i).right
		w.afterWrittenSpace = len(words) > 0 &&
			!ask(p, p.engine.FPDFText_IsGenerated, requests.FPDFText_IsGenerated{TextPage: p.text, Index: offset + first - 1}).IsGenerated
		words = append(words, w)
	}
	return words
}

const minRaise = 0.2 // of the height of a digit that is not raised

// markRaised puts "^" before a word's raised digits, so that 10 and a raised 6 do not read as 106.
func (p *pdfPage) markRaised(chars []rune, offset int) []rune {
	first, end := slices.IndexFunc(chars, unicode.IsDigit), len(chars)-1
	for end > first && !unicode.IsDigit(chars[end]) {
		end--
	}
	if first < 0 || first == end {
		return chars
	}
	base, start := p.box(offset+first), end+1
	for ; start-1 > first; start-- {
		if c := p.box(offset + start - 1); c.bottom < base.bottom+minRaise*base.height() || c.height() >= base.height() {
			break
		}
	}
	if start > end {
		return chars
	}
	return slices.Concat(chars[:start], []rune{'^'}, chars[start:])
}

func (p *pdfPage) box(index int) word {
	return p.place(ask(p, p.engine.FPDFText_GetLooseCharBox, requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: index}).Rect)
}

// place turns a rectangle as the page is turned.
func (p *pdfPage) place(r rectangle) word {
	w := word{
		left: float64(min(r.Left, r.Right)), right: float64(max(r.Left, r.Right)),
		bottom: float64(min(r.Top, r.Bottom)), top: float64(max(r.Top, r.Bottom)),
	}
	for range p.rotation & 3 {
		w = word{left: w.bottom, right: w.top, bottom: -w.right, top: -w.left}
	}
	return w
}

// lineEndHyphen is how PDFium writes a hyphen at which it has joined two lines.
const lineEndHyphen = "\x02"

// brokenWord is a plain word in syllables. In an address, a code or a compound, the hyphen belongs.
var brokenWord = regexp.MustCompile(`^[(“‘"„«]*\pL+` + lineEndHyphen + `\p{Ll}+(['’]\pL+)?\pP*$`)

// spell turns PDFium's characters into a word.
func spell(chars []rune) string {
	const symbolBullet, wingdingsBullet = 0xF0B7, 0xF0A7
	var units []uint16 // A character beyond U+FFFF may come as two halves.
	for _, c := range chars {
		switch {
		case c == symbolBullet || c == wingdingsBullet:
			units = append(units, '•')
		case utf16.IsSurrogate(c):
			units = append(units, uint16(c)) //nolint:gosec // A half has 16 bits.
		default:
			units = utf16.AppendRune(units, c)
		}
	}
	text := string(utf16.Decode(units))
	if strings.Contains(text, lineEndHyphen) && brokenWord.MatchString(text) {
		return strings.Replace(text, lineEndHyphen, "", 1)
	}
	return strings.ReplaceAll(text, lineEndHyphen, "-")
}
