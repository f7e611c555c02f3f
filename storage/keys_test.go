package storage_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"chief/storage"
)

func TestIndexKeysAreShortDistinctAndStable(t *testing.T) {
	seen := map[string]bool{}
	for n := range 3000 {
		text := strings.Repeat("é", n)
		key := storage.IndexKey(text)
		if len(key) > 1000 || seen[key] || !utf8.ValidString(key) || storage.IndexKey(key) != key || n <= 500 && key != text {
			t.Fatalf("%d characters: %q", n, key)
		}
		seen[key] = true
	}
}
