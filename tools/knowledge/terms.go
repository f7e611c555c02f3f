package knowledge

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	maxTermBytes  = 64
	maxQueryTerms = 32
)

// plainLetters are for the accents that Unicode does not take apart.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ı", "i", "æ", "ae", "œ", "oe")

// words splits text at all but letters and digits, and drops accents. In a script written without spaces, each
// character is a word.
func words(text string) []string {
	var spaced strings.Builder
	for _, c := range norm.NFKD.String(text) {
		switch {
		case c < unicode.MaxASCII:
			spaced.WriteRune(c)
		case c >= '\u0300' && c <= '\u036F', c == '\u00AD': // accents, and the soft hyphen
		case unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(c) + " ")
		default:
			spaced.WriteRune(c)
		}
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsNumber(c) && !unicode.IsMark(c)
	})
}

// term is the form in which a word is indexed. In lower case and without punctuation, it is never FTS syntax.
func term(word string) string {
	word = plainLetters.Replace(cases.Fold().String(word))
	return english.Stem(strings.ToValidUTF8(word[:min(len(word), maxTermBytes)], ""), false)
}

// Terms returns the words of a text as they are indexed: folded and stemmed.
func Terms(text string) []string { return Stems{}.Terms(text) }

// Stems keeps the term of each word that it has met, since stemming is slow and most words recur.
type Stems map[string]string

// Terms is the function of that name, for one of many texts.
func (s Stems) Terms(text string) []string {
	all := words(text)
	for i, word := range all {
		if _, met := s[word]; !met {
			s[strings.Clone(word)] = term(word) // The word would keep its whole text in memory.
		}
		all[i] = s[word]
	}
	return all
}

// QueryTerms returns each term once. Words such as "what" and "the" count only if there are no others; "IT" is not one.
func QueryTerms(query string) []string {
	all := words(query)
	telling := slices.DeleteFunc(slices.Clone(all), func(word string) bool {
		isAcronym := len(word) > 1 && word == strings.ToUpper(word)
		return english.IsStopWord(strings.ToLower(word)) && !isAcronym
	})
	if len(telling) > 0 {
		all = telling
	}
	var unique []string
	for _, word := range all {
		if len(unique) < maxQueryTerms && !slices.Contains(unique, term(word)) {
			unique = append(unique, term(word))
		}
	}
	return unique
}
