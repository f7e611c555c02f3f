package words

import "testing"

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Line(" a\n b  ééé ", 6), "a b é…"},
		{Cut("ééé", 3), "ééé"},
		{Count(1, "task"), "1 task"},
		{Count(1234567, "token"), "1,234,567 tokens"},
		{Number(100), "100"},
		{Sentence("été"), "Été."},
		{Sentence("why?"), "Why?"},
		{Sentence(""), ""},
		{Paragraphs("", "a", "", "b"), "a\n\nb"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
