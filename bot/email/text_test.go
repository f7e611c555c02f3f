package email

import (
	"math/rand/v2"
	"strings"
	"testing"

	"chief/tools/document"
)

func TestPlainTextNeverBecomesMarkup(t *testing.T) {
	pieces := strings.Fields("a ü 1. - # > * ** _ ~~ ` ``` [x] (y) ![z](chart:f1) <b> &amp; \\ | --- === https://x.example/a_b")
	pieces = append(pieces, " ", " ", "\n", "    ")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var built strings.Builder
		for range 1 + random.IntN(8) {
			built.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := built.String()
		for name, markdown := range map[string]string{"literal": literal(text), "linked": linked(text), "verbatim": verbatim(text)} {
			got := document.PlainText(markdown)
			if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(text), " ") {
				t.Fatalf("%s(%q) reads as %q", name, text, got)
			}
		}
	}
}

func TestOnlyTheWritersOwnSignOffIsDropped(t *testing.T) {
	for text, want := range map[string]string{
		"call Sam\n\nThanks,\nAna":              "call Sam",
		"call Sam\n\nKind regards\n\nAna Silva": "call Sam",
		"call Sam\n\n- ana":                     "call Sam",
		"invite:\nBen\nAna":                     "invite:\nBen\nAna",
		"invite:\n\nBen,\nAna":                  "invite:\n\nBen,\nAna",
		"call Sam\n\nThanks, and call Ana":      "call Sam\n\nThanks, and call Ana",
	} {
		if got := withoutSignOff(text, "Ana Silva"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
