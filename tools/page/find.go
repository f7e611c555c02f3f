package page

import (
	"regexp"
	"strings"
	"unicode"

	"mvdan.cc/xurls/v2"
)

// enclosed matches an address whose end is marked: ](address), <address> or
// <address|label>. No punctuation has to be guessed away from those.
var enclosed = regexp.MustCompile(`(?i)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|<(https?://[^\s<>|]+)[|>]`)

// Addresses returns the web addresses in plain text or Markdown, as they were
// written and once each. Bare ones like example.com/path count; mail addresses do not.
func Addresses(text string) []string {
	return find(text, xurls.Relaxed())
}

// links returns the absolute web addresses in a page's text. Those in feeds
// and JSON are given without their escapes.
func links(text string) []string {
	return find(sourceEscapes.Replace(text), xurls.Strict())
}

var sourceEscapes = strings.NewReplacer("&amp;", "&", `\/`, "/", `\u0026`, "&")

func find(text string, loose *regexp.Regexp) []string {
	var found []string
	seen := map[string]bool{}
	add := func(addresses ...string) {
		for _, address := range addresses {
			if !seen[address] && Key(address) != "" {
				seen[address] = true
				found = append(found, address)
			}
		}
	}
	end := 0
	for _, at := range enclosed.FindAllStringIndex(text, -1) {
		add(findLoose(text[end:at[0]], loose)...)
		match := enclosed.FindStringSubmatch(text[at[0]:at[1]])
		add(match[1] + match[2])
		end = at[1]
	}
	add(findLoose(text[end:], loose)...)
	return found
}

// findLoose finds the addresses in running text, where marks around one are not part of it.
func findLoose(text string, loose *regexp.Regexp) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(text, isAddressEnd) {
		if !strings.ContainsAny(word, ".:") {
			continue // spares the large pattern most words
		}
		if marks := len(word) - len(strings.TrimLeft(word, "*_~")); marks > 0 {
			word = strings.TrimRight(strings.TrimRight(word[marks:], ".,;:!?"), word[:marks])
		}
		for _, address := range loose.FindAllString(word, -1) {
			// A match like tel:1234 has a scheme of its own.
			if hasScheme.MatchString(address) || bareHost.MatchString(address) {
				found = append(found, address)
			}
		}
	}
	return found
}

var bareHost = regexp.MustCompile(`^[^:/]+\.`)

func isAddressEnd(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("<>\"`“”‘’«»，。、", r)
}
