package page

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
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
