package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusanscondensed"
	"codeberg.org/go-fonts/dejavu/dejavusanscondensedbold"
	"codeberg.org/go-fonts/dejavu/dejavusanscondensedboldoblique"
	"codeberg.org/go-fonts/dejavu/dejavusanscondensedoblique"
	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"
)

// face is one of the PDF's fonts.
type face struct {
	name     string
	file     []byte
	font     *sfnt.Font
	widths   map[rune]float64
	embedded bool
}

// missing is the width of a character that a face does not have.
const missing = -1

// width returns a character's width at a font size of 1.
func (f *face) width(c rune) float64 {
	const scale, lastInPDFLibrary = 1000, 0xFFFF
	width, known := f.widths[c]
	if known {
		return width
	}
	width = missing
	if glyph, err := f.font.GlyphIndex(nil, c); err == nil && glyph != 0 && c < lastInPDFLibrary {
		if advance, err := f.font.GlyphAdvance(nil, glyph, fixed.I(scale), font.HintingNone); err == nil {
			width = float64(advance.Round()) / scale
		}
	}
	f.widths[c] = width
	return width
}

type typeface struct{ regular, bold, italic, boldItalic, mono face }

func loadTypeface() (*typeface, error) {
	t := &typeface{
		regular:    face{name: "regular", file: dejavusanscondensed.TTF},
		bold:       face{name: "bold", file: dejavusanscondensedbold.TTF},
		italic:     face{name: "italic", file: dejavusanscondensedoblique.TTF},
		boldItalic: face{name: "bolditalic", file: dejavusanscondensedboldoblique.TTF},
		mono:       face{name: "mono", file: dejavusansmono.TTF},
	}
	for _, f := range []*face{&t.regular, &t.bold, &t.italic, &t.boldItalic, &t.mono} {
		parsed, err := sfnt.Parse(f.file)
		if err != nil {
			return nil, err
		}
		f.font, f.widths = parsed, map[rune]float64{}
	}
	return t, nil
}

// faceFor returns a style's face, or the regular one, which has the most characters, where that lacks c.
func (t *typeface) faceFor(c rune, s style) *face {
	f := &t.regular
	switch {
	case s.code:
		f = &t.mono
	case s.bold && s.italic:
		f = &t.boldItalic
	case s.bold:
		f = &t.bold
	case s.italic:
		f = &t.italic
	}
	if f.width(c) == missing {
		return &t.regular
	}
	return f
}

func (t *typeface) measure(text string, s style) (width float64) {
	for _, c := range text {
		width += max(0, t.faceFor(c, s).width(c))
	}
	return width
}

// estimate errs on the wide side, for a font that the reader's program chooses. The widest usual stand-in is this
// typeface's uncondensed cut. What that lacks is mostly East Asian, and square.
func (t *typeface) estimate(text string, s style) (width float64) {
	const condensedTo, square = 0.9, 1.0
	for _, c := range text {
		if own := t.faceFor(c, s).width(c); own != missing {
			width += own / condensedTo
		} else {
			width += square
		}
	}
	return width
}

// prints is false also for scripts that the font has, but whose letters must be joined, stacked or set from the right.
func (t *typeface) prints(c rune) bool {
	return c == '\n' || t.regular.width(c) != missing && !unicode.In(c, unicode.Arabic, unicode.Hebrew, unicode.Nko, unicode.Lao)
}

// standIns keep the meaning of emoji that say something in a status report.
var standIns = map[rune]string{
	'✅': "✓", '❌': "✗", '❎': "✗", '⭐': "★", '❗': "!", '❓': "?", '➕': "+", '➖': "−", '⭕': "○", '🔺': "▲", '🔻': "▼",
	'🔴': "(red)", '🟠': "(orange)", '🟡': "(yellow)", '🟢': "(green)", '🔵': "(blue)",
	'🟥': "(red)", '🟧': "(orange)", '🟨': "(yellow)", '🟩': "(green)", '🟦': "(blue)",
	'👍': "(thumbs up)", '👎': "(thumbs down)", '🚫': "(no)", '⛔': "(no)",
}

var (
	emoji = &unicode.RangeTable{
		R16: []unicode.Range16{{Lo: 0x231A, Hi: 0x231B, Stride: 1}, {Lo: 0x23E9, Hi: 0x23FA, Stride: 1}, {Lo: 0x2600, Hi: 0x27BF, Stride: 1}, {Lo: 0x2B00, Hi: 0x2BFF, Stride: 1}},
		R32: []unicode.Range32{{Lo: 0x1F000, Hi: 0x1FAFF, Stride: 1}},
	}
	invisible = []*unicode.RangeTable{unicode.Cf, unicode.Me, unicode.Variation_Selector}
)

// makePrintable rewrites spans in characters that the font has. Other emoji are decoration and are left out, unless
// they are all that a cell or paragraph says: then they are named.
func (t *typeface) makePrintable(spans []span) error {
	var leftOut []string
	for i, s := range spans {
		if s.image != nil {
			continue
		}
		var text strings.Builder
		for _, c := range norm.NFC.String(s.text) {
			plain := norm.NFKC.String(string(c))
			switch {
			case unicode.In(c, invisible...):
			case t.prints(c):
				text.WriteRune(c)
			case standIns[c] != "":
				text.WriteString(standIns[c])
			case !strings.ContainsFunc(plain, func(c rune) bool { return !t.prints(c) }):
				text.WriteString(plain)
			case unicode.Is(emoji, c):
				leftOut = append(leftOut, strings.ToLower(runenames.Name(c)))
			default:
				return unprintable(c)
			}
		}
		spans[i].text = text.String()
	}
	if len(leftOut) > 0 && strings.TrimSpace(textOf(spans)) == "" {
		spans[0].text = "(" + strings.Join(slices.Compact(leftOut), ", ") + ")"
	}
	return nil
}

var scriptNames = map[string]string{
	"Han": "Chinese or Japanese", "Hiragana": "Japanese", "Katakana": "Japanese", "Hangul": "Korean",
}

func unprintable(c rune) error {
	what := fmt.Sprintf("the character %#U", c)
	for name, script := range unicode.Scripts {
		if unicode.Is(script, c) && !slices.Contains([]string{"Common", "Inherited", "Latin", "Greek", "Cyrillic"}, name) {
			what = fmt.Sprintf("%s text, such as %q", cmp.Or(scriptNames[name], strings.ReplaceAll(name, "_", " ")), string(c))
		}
	}
	return fmt.Errorf("the PDF font cannot show %s: make it a DOCX instead, which keeps every script", what)
}
