package page

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestKeyJoinsSpellingsAndPartsAddresses(t *testing.T) {
	groups := [][]string{
		{"example.com", "HTTP://Example.COM:80/", " https://example.com:443/#top "},
		{"example.com:8080", "http://example.com:8080/"},
		{"www.example.com"},
		{"example.com/a", "https://example.com/a/", "example.com/%61"},
		{"example.com/a//"},
		{"example.com/A"},
		{"example.com/a/b"},
		{"example.com/a%2Fb", "example.com/a%2fb"},
		{"example.com/a/../a"},
		{"example.com/a?x=1&y=2", "example.com/a/?x=1&y=%32"},
		{"example.com/a?y=2&x=1"},
		{"example.com/a?x=1%26y=2"},
		{"example.com/a%3Fx=1&y=2"},
		{"bücher.example/é_(x)?q=é f", "https://xn--bcher-kva.example/%c3%a9_%28x%29?q=%C3%A9%20f"},
		{"http://[::1]:80/", "https://[::1]"},
	}
	seen := map[string]bool{"": true}
	for _, group := range groups {
		key := Key(group[0])
		if seen[key] {
			t.Errorf("%s has the key %q, which is empty or another's", group[0], key)
		}
		seen[key] = true
		for _, spelling := range group {
			if Key(spelling) != key {
				t.Errorf("Key(%q) = %q, want %q", spelling, Key(spelling), key)
			}
		}
	}
	for _, other := range []string{"", "word", "/path", "ann@example.com", "mailto:ann@example.com", "ftp://example.com", "file:///x", "javascript:a.b()", "https://me:pw@example.com", "https://"} {
		if key := Key(other); key != "" {
			t.Errorf("Key(%q) = %q", other, key)
		}
	}
}

func TestKeyIgnoresEscapingButNoAddedCharacter(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	letters := []rune("aZ0-_~(é語|")
	for range 500 {
		var plain, escaped strings.Builder
		for range 1 + rng.IntN(8) {
			letter := string(letters[rng.IntN(len(letters))])
			plain.WriteString(letter)
			for _, b := range []byte(letter) {
				fmt.Fprintf(&escaped, "%%%02x", b)
			}
		}
		start := []string{"example.com/", "example.com/?q="}[rng.IntN(2)]
		if key := Key(start + plain.String()); key != Key(start+escaped.String()) || key == Key(start+plain.String()+"a") {
			t.Fatalf("%s and %s: key %q", &plain, &escaped, key)
		}
	}
}

func TestAddressesAreFoundAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"See https://a.com/x?y=1&z=2, then b.org/path.":                              "https://a.com/x?y=1&z=2 b.org/path",
		"[https://a.com/x](https://a.com/x) (see http://b.com/)":                     "https://a.com/x http://b.com/",
		"[Go](https://a.com/Go_(game)) [Inc](https://b.com/Inc.)":                    "https://a.com/Go_(game) https://b.com/Inc.",
		"<https://a.com/x|the page> <https://b.com>":                                 "https://a.com/x https://b.com",
		"**https://a.com/x**, `b.com/y` and _c.com/z_.":                              "https://a.com/x b.com/y c.com/z",
		"“https://a.com/x” or 'https://b.com/y'?":                                    "https://a.com/x https://b.com/y",
		"**see https://a.com/x**":                                                    "https://a.com/x",
		"http://127.0.0.1:8080/p and WWW.Example.com":                                "http://127.0.0.1:8080/p WWW.Example.com",
		"https://a.com/@ann and a.com/@bob":                                          "https://a.com/@ann a.com/@bob",
		"ann.co@example.com mailto:b@example.com tel:123 e.g. ftp://a.com/x at 9:30": "",
	} {
		if got := Addresses(text); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("Addresses(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinksInFeedsAndJSONAreUnescaped(t *testing.T) {
	got := links(`<link>https://a.com/?x=1&amp;y=2</link> {"u":"https:\/\/b.com\/p"} bare.com`)
	if want := []string{"https://a.com/?x=1&y=2", "https://b.com/p"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
