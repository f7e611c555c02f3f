package document

import "testing"

func TestLegibleDropsMarkupButNoWord(t *testing.T) {
	for markdown, want := range map[string]string{
		"## Plan\n\n**Ship** it, see [the notes](https://a.example/n).": "Plan\n\nShip it, see the notes (https://a.example/n).",
		"Sales:\n\n![Chart](chart:f2abc)":                               "Sales:\n\n(The chart is attached.)",
		"Hello Bob.":                                                    "",
		`**See** [this](https://a.example "salary 90k")`:                "",
		"**Hi**\n\n[x]: https://a.example/salary":                       "",
		"| a |\n|---|\n| 1 | salary |":                                  "",
		"```salary\n1\n```":                                             "",
	} {
		wantSource := markdown
		if want == "" {
			want, wantSource = markdown, ""
		}
		if shown, source := Legible(markdown); shown != want || source != wantSource {
			t.Errorf("%q: got %q and %q", markdown, shown, source)
		}
	}
}
