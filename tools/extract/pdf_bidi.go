package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// PDFium returns Arabic and Hebrew partly forwards and partly backwards, but it knows where each letter stands.

// In heights of a word, a gap is a space from the first of these, and may part columns from the second.
const minSpace, maxSpace = 0.2, 0.5

func isRightToLeft(c rune) bool {
	if c < 0x590 {
		return false
	}
	properties, _ := bidi.LookupRune(c)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

// wordsByPlace returns a line's words from left to right, each spelled in the order in which it is read.
func (p *pdfPage) wordsByPlace(line []rune, offset int) (words []word) {
	letters := p.lettersFromRight(line, offset)
	for len(letters) > 0 {
		w, n := letters[0], 1
		for ; n < len(letters) && w.text != " " && letters[n].text != " " && w.left-letters[n].right < minSpace*w.height(); n++ {
			w.left = min(w.left, letters[n].left)
		}
		var text strings.Builder
		for _, letter := range letters[:n] {
			text.WriteString(letter.text)
		}
		if letters = letters[n:]; w.text != " " {
			w.text = spellFromRight(text.String())
			w.afterWrittenSpace = len(letters) > 0 && w.left-letters[0].right < maxSpace*w.height()
			words = append(words, w)
		}
	}
	slices.Reverse(words)
	return words
}

// lettersFromRight leaves out the spaces that take no room. Some letters are measured by their ink, so all get the tallest's height.
func (p *pdfPage) lettersFromRight(line []rune, offset int) (letters []word) {
	var tallest word
	for i := 0; i < len(line) && p.err == nil; i++ {
		letter := p.box(offset + i)
		if letter.text = string(line[i]); unicode.IsSpace(line[i]) {
			letter.text = " "
		}
		if letter.text != " " || letter.right > letter.left {
			letters = append(letters, letter)
		}
		if letter.height() > tallest.height() {
			tallest = letter
		}
	}
	for i := range letters {
		letters[i].top, letters[i].bottom = tallest.top, tallest.bottom
	}
	slices.SortStableFunc(letters, func(a, b word) int { return cmp.Compare(b.right, a.right) })
	return letters
}

var (
	leftToRightRun = regexp.MustCompile(`[\p{Latin}\p{Nd}]+([-.,:/@_٫٬]+[\p{Latin}\p{Nd}]+)*`)
	opening        = strings.NewReplacer(")", "(", "]", "[")
	closing        = strings.NewReplacer("(", ")", "[", "]")
)

// spellFromRight takes a word's characters from right to left.
func spellFromRight(text string) string {
	if !strings.ContainsFunc(text, isRightToLeft) {
		return reversed(text)
	}
	text = leftToRightRun.ReplaceAllStringFunc(text, reversed)
	// Some programs name a bracket for its look, and some for its meaning.
	inner := strings.IndexFunc(text, isRightToLeft)
	return norm.NFKC.String(opening.Replace(text[:inner]) + closing.Replace(text[inner:]))
}

func reversed(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// direction is positive for text that is mostly right to left, negative for the opposite, and 0 without letters.
func direction(texts ...string) (balance int) {
	for _, text := range texts {
		for _, c := range text {
			if isRightToLeft(c) {
				balance++
			} else if unicode.IsLetter(c) {
				balance--
			}
		}
	}
	return balance
}

// inReadingOrder joins words that are given from left to right.
func inReadingOrder(words []string) string {
	main := -1
	if direction(words...) > 0 {
		main = 1
		slices.Reverse(words)
		for i, w := range words {
			if rest := strings.TrimLeft(w, ".,:;!?،"); direction(w) <= 0 { // The stop after a number stands to its left.
				words[i] = rest + w[:len(w)-len(rest)]
			}
		}
	}
	for first := 0; first < len(words); first++ { // A phrase in the other direction is turned round.
		if direction(words[first])*main >= 0 {
			continue
		}
		end := first
		for i := first; i < len(words) && direction(words[i])*main <= 0; i++ {
			if direction(words[i]) != 0 {
				end = i
			}
		}
		slices.Reverse(words[first : end+1])
		first = end
	}
	return strings.Join(words, " ")
}
