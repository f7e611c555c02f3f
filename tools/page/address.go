package page

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"mvdan.cc/xurls/v2"
)

var (
	errNotAddress  = errors.New("that is not a web address, or redirects to something that is not: give one like https://example.com/page")
	errCredentials = errors.New("the address holds a user name or password, and pages behind a login are not opened")

	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
	// respellable matches an escape, or a character that has to be written as one.
	respellable = regexp.MustCompile(`%[0-9a-fA-F]{2}|[^a-zA-Z0-9._~!$&'()*+,;=:@/?-]`)
	// meansItself matches the characters that say the same escaped or not.
	meansItself = regexp.MustCompile(`^[a-zA-Z0-9._~!'()*-]$`)
)

// parseAddress reads a web address as people write it, with or without a scheme.
func parseAddress(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	bare := !hasScheme.MatchString(address)
	if bare {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	// Without a scheme, a lone word is no address, and one with an @ is for mail.
	if err != nil || bare && (u.User != nil || !strings.ContainsAny(u.Host, ".:")) {
		return nil, errNotAddress
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, checkAddress(u)
}

func checkAddress(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return errNotAddress
	case u.User != nil:
		return errCredentials
	}
	return nil
}

// Key returns the same string for two spellings of one address, or "" if it is
// no web address that Read would open. It disregards http against https or no
// scheme, the host's case, a default port, the fragment, a lone trailing slash
// and equivalent escapes. The path and the query otherwise count in full.
//
// A choice among spellings can itself carry data. So an allow-list should map
// the key to the address as it was first seen, and open that one.
func Key(url string) string {
	u, err := parseAddress(url)
	if err != nil {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port := u.Port(); port != "" && port != defaultPorts[u.Scheme] {
		host += ":" + port
	}
	path := respell(cmp.Or(u.RawPath, u.EscapedPath()))
	if !strings.HasSuffix(path, "//") {
		path = strings.TrimSuffix(path, "/")
	}
	if u.RawQuery == "" {
		return host + path
	}
	return host + path + "?" + respell(u.RawQuery)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// respell writes each character in one way only.
func respell(s string) string {
	return respellable.ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == '%' && len(match) == 3 {
			code, _ := strconv.ParseUint(match[1:], 16, 8) // the pattern admits only hex
			match = string([]byte{byte(code)})
		}
		if meansItself.MatchString(match) {
			return match
		}
		var escaped strings.Builder
		for _, b := range []byte(match) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
		return escaped.String()
	})
}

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
