package document

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	openAngle = regexp.MustCompile(`^<[A-Za-z][A-Za-z0-9+.-]+:[^<>\n]*`)
	unspaced  = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
)

// Settled returns how much of an unfinished text can be shown, through Unlink, without what follows changing it.
// That is all but an unfinished word, link or code span.
func Settled(markdown string) int {
	start, fenced := lastParagraph(markdown)
	rest := markdown[start:]
	var link openLink
	settled, skip, inAddress := 0, 0, false
	for i, r := range rest {
		switch {
		case i < skip:
		case !fenced && (link.open() || strings.ContainsRune("\\`<[", r)):
			skip = i + link.read(rest[i:])
		case strings.ContainsRune(" \t\n", r):
			settled, inAddress = i+1, false
		case !inAddress && r > unicode.MaxLatin1 && unicode.In(r, unspaced...):
			// The letter itself waits, since it may turn out to end a host's name.
			if inAddress = strings.ContainsAny(rest[settled:i], ".:") && bareAddress.MatchString(rest[settled:i]+string(r)); !inAddress {
				settled = i
			}
		}
	}
	return start + settled
}

// lastParagraph finds the start of the lines that a link or a code span may still reach, and whether they are code.
func lastParagraph(markdown string) (start int, fenced bool) {
	fence, end := "", 0
	for line := range strings.Lines(markdown) {
		if end += len(line); !strings.HasSuffix(line, "\n") {
			break
		}
		line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
		info := strings.TrimLeft(line, "`~")
		switch marks := line[:len(line)-len(info)]; {
		case fence != "" && info == "" && strings.HasPrefix(marks, fence):
			fence = ""
		case fence == "" && len(marks) >= 3 && !strings.Contains(info, "`"):
			fence = marks
		case fence == "" && line != "":
			continue
		}
		start = end
	}
	return start, fence != ""
}

// openLink counts what a link has opened and not yet closed.
type openLink struct{ brackets, parentheses int }

func (l *openLink) open() bool { return l.brackets+l.parentheses > 0 }

// read takes the markup that text starts with, and returns its length.
func (l *openLink) read(text string) int {
	switch c := text[0]; {
	case c == '\\' && len(text) > 1 && text[1] > ' ':
		return 2
	case l.parentheses > 0 && c == '(':
		l.parentheses++
	case l.parentheses > 0 && c == ')':
		l.parentheses--
	case l.parentheses > 0:
	case c == '`':
		return codeSpanLength(text)
	case c == '<':
		return max(1, len(openAngle.FindString(text)))
	case c == '[':
		l.brackets++
	case c == ']':
		if l.brackets--; strings.HasPrefix(text, "](") {
			l.parentheses = 1
			return 2
		}
	}
	return 1
}

// codeSpanLength measures the code span that text starts with. An unfinished one takes all of it.
func codeSpanLength(text string) int {
	run := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	opener := run(0)
	for i := opener; i < len(text); i += max(1, run(i)) {
		if run(i) == opener {
			return i + opener
		}
	}
	return len(text)
}
