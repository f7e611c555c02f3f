package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tickMarks are the symbols that answer a question.
const tickMarks = "☐☑☒✗□"

func tickBox(ticked bool) string {
	if ticked {
		return "☒"
	}
	return "☐"
}

// symbolFonts are the fonts that draw something else than a character says: for each, codes and what they show.
var symbolFonts = map[string]map[rune]rune{
	"wingdings":   pairs("o☐p☐q☐r☐¨☐x☒ý☒þ☑û✗ü✓l●n■¡○¤◉§▪«★J☺K😐L☹ß←à→á↑â↓ç←è→é↑ê↓Ø➢"),
	"wingdings 2": pairs("£☐*☐O✗P✓Q☒R☑S☒T☒"),
	"webdings":    pairs("a✓c☐r✗"),
	"symbol":      pairs("aαbβcχdδeεfφgγhηkκlλmμnνpπqθrρsσtτwωDΔFΦPΠSΣWΩ£≤³≥¹≠»≈´×¸÷¥∞Ö√·•®→¬←-−"),
}

func pairs(list string) map[rune]rune {
	runes, all := []rune(list), map[rune]rune{}
	for i := 0; i < len(runes); i += 2 {
		all[runes[i]] = runes[i+1]
	}
	return all
}

// symbolPlane is where Windows keeps the 256 codes of a symbol font.
const symbolPlane = 0xF000

// inFont returns text as a font shows it. A symbol that is not known becomes U+FFFD.
func inFont(font, text string) string {
	font = strings.ToLower(font)
	symbols, ok := symbolFonts[font]
	if !ok {
		return text
	}
	return strings.Map(func(c rune) rune {
		if c&^0xFF == symbolPlane {
			c -= symbolPlane
		}
		switch {
		case symbols[c] != 0:
			return symbols[c]
		case c > 0xFF, c == ' ', font == "symbol" && (c < 'A' || c == '°' || c == '±'):
			return c
		}
		return unicode.ReplacementChar
	}, text)
}

func isUnknownSymbol(c rune) bool { return c == unicode.ReplacementChar || unicode.Is(unicode.Co, c) }

// fontOf returns the font that a run, or a level of a list, names for itself.
func fontOf(e *element) string {
	properties := e.child("rPr")
	return properties.child("rFonts").attr("ascii") + properties.child("latin").attr("typeface")
}

// withSymbols applies the font that a run in a deck names for its symbols alone.
func withSymbols(run *element, text string) string {
	font := run.child("rPr").child("sym").attr("typeface")
	return strings.Map(func(c rune) rune {
		if c&^0xFF == symbolPlane {
			c, _ = utf8.DecodeRuneInString(inFont(font, string(c)))
		}
		return c
	}, text)
}
