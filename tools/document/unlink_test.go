package document

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func isKnown(address string) bool {
	return address == "https://ok.example/a" || address == "https://ok.example/Köln_(Stadt)"
}

// ticks lets a raw string hold backticks, written as ´.
var ticks = strings.NewReplacer("´", "`").Replace

func TestARejectedLinkShowsItsAddressAsCode(t *testing.T) {
	for _, c := range [][2]string{
		{`See [the **text**](https://e.example/?q=1).`, `See the **text** (´https://e.example/?q=1´).`},
		{`[a ´b´](<https://e.example/x y> "title")`, `a ´b´ (´https://e.example/x%20y´)`},
		{`![alt](https://e.example/p.png) ![](//e.example)`, `alt (´https://e.example/p.png´) ´//e.example´`},
		{`[![alt](https://e.example/p)](https://ok.example/a)`, `[alt (´https://e.example/p´)](https://ok.example/a)`},
		{`[https://e.example/x](https://e.example/x)`, `´https://e.example/x´`},
		{`[a](h&#116;tps\://e.example/&#96;x)`, `a (´https://e.example/%60x´)`},
		{`https&#58;//e\.example/x`, `´https://e.example/x´`},
		{"[a][1] [b][2]\n\n[1]: https://e.example/x 't'\n[2]: https://ok.example/a", "a (´https://e.example/x´) [b][2]\n\n\\[1]: ´https://e.example/x´\n\n[2]: https://ok.example/a"},
		{`(see https://e.example/x_(y)), **www.e.example**`, `(see ´https://e.example/x_(y)´), **´www.e.example´**`},
		{`e.example/x e.example?q=1 192.0.2.1:81/x`, `´e.example/x´ ´e.example?q=1´ ´192.0.2.1:81/x´`},
		{`请看e.example/数据`, `请看´e.example/数据´`},
		{`<https://e.example/x> <https://e.example/y|the label>`, `´https://e.example/x´ the label (´https://e.example/y´)`},
		{`<https://ok.example/a|data>`, `data (´https://ok.example/a´)`},
		{`https://ok.example/a´data´`, `´https://ok.example/a%60data%60´`},
		{`[me](mailto:a@e.example?body=x) mailto:a@e.example?body=x`, `me (´mailto:a@e.example?body=x´) ´mailto:a@e.example?body=x´`},
		{"a ´ b\n\nc ´ https://e.example/x", "a ´ b\n\nc \\´ ´https://e.example/x´"},
		{`´a´<https://e.example/x>´b´ \https://e.example/y`, `´a´ ´https://e.example/x´ ´b´ \ ´https://e.example/y´`},
		{"|a|b|\n|-|-|\n|e.example/x|c|", "|a|b|\n|-|-|\n|´e.example/x´|c|"},
		{"´´´go\ne.example/x\n´´´\ne.example/x", "´´´go\ne.example/x\n´´´\n´e.example/x´"},
		{`<b title="´">[a](https://e.example/x)´`, "´´´\n<b title=\"´\">[a](https://e.example/x)´\n´´´"},
		{`<a href="https://e.example/x">`, `<a href="´https://e.example/x´">`},
	} {
		if got := Unlink(ticks(c[0]), isKnown); got != ticks(c[1]) {
			t.Errorf("%q:\n got %q\nwant %q", ticks(c[0]), got, ticks(c[1]))
		}
	}
}

func TestTextWithNoRejectedLinkStaysAsItIs(t *testing.T) {
	for _, markdown := range []string{
		`[ok.example/a](https://ok.example/a "t"), <https://ok.example/a> (see https://ok.example/a); <https://ok.example/a|the label>`,
		"https://ok.example/Köln_(Stadt).", "[a][1]\n\n[1]: https://ok.example/a",
		"ana@team.example, <ana@team.example>, [Ana](mailto:ana@team.example)",
		"Is it report.pdf? docs/report.pdf, ~/.ssh/config, e.example, and/or 1.5/2, a ´ b, [x] <b>",
		"´https://e.example/x´ ´´ [a](https://e.example/´) ´´",
		"´´´e.example/x\n[a](https://e.example/x)\n´´´\n\n    www.e.example\n",
	} {
		if got := Unlink(ticks(markdown), isKnown); got != ticks(markdown) {
			t.Errorf("%q became %q", ticks(markdown), got)
		}
	}
}

func randomText(rng *rand.Rand, pieces []string) string {
	var text strings.Builder
	for range 1 + rng.IntN(14) {
		text.WriteString(ticks(pieces[rng.IntN(len(pieces))]))
	}
	return text.String()
}

func TestNoViewerFindsARejectedLinkAfterUnlink(t *testing.T) {
	pieces := []string{
		"[", "]", "![", "](", "(", ")", "<", ">", "|", "´", "´´", "\n´´´\n", `\`, " ", " ", "\n", "\n\n", "\r", "\t", "\x00", "> ", "- ", "*", `"`, "a", "界",
		"[r]", "\n\n[r]: ", "\n|-|-|\n", "<b c='", "'>", "https://ok.example/a ", "https://e.example/leak", "www.e.example/leak",
		"e.example/leak", "h&#116;tps://e.example/leak", "[a](https://e.example/leak)", "<https://e.example/leak>", "mailto:a@e.example?leak",
	}
	viewers := []goldmark.Markdown{goldmark.New(), goldmark.New(goldmark.WithExtensions(extension.GFM))}
	target := regexp.MustCompile(`(?:href|src)="([^"]*)"`)
	rng, asBlocks := rand.New(rand.NewPCG(7, 8)), 0
	const texts = 4000
	for range texts {
		markdown := randomText(rng, pieces)
		got := Unlink(markdown, isKnown)
		if got == CodeBlock(markdown) {
			asBlocks++
		}
		for _, viewer := range viewers {
			var page strings.Builder
			if err := viewer.Convert([]byte(got), &page); err != nil {
				t.Fatal(err)
			}
			for _, match := range target.FindAllStringSubmatch(page.String(), -1) {
				if address := html.UnescapeString(match[1]); address != "" && !isKnown(address) && !plainMail.MatchString(address) {
					t.Fatalf("%q became %q, which links to %q", markdown, got, address)
				}
			}
		}
	}
	if asBlocks > texts/50 {
		t.Errorf("%d of %d texts were given up as one code block", asBlocks, texts)
	}
}

func TestOnlyWhatIsUnfinishedIsHeldBack(t *testing.T) {
	for _, c := range [][2]string{
		{"", ""},
		{"one two ", "thr"},
		{"see ", "https://e.exa"},
		{"see ", "[the long te"},
		{"see ", "![a b](https://e.example/(x) 'a ti"},
		{"see [a b](c) and [x] ", "d"},
		{"run ", "´´a ´ b "},
		{"run ´a [ b´ ", "c"},
		{"see ", "<https://e.example|a b"},
		{`a < b \[ c `, ""},
		{"a [ ´ b\n\nc ", "d"},
		{"´´´\na [ ´ ", "b"},
		{"´´´\n[\n´´´\na ", "´b c"},
		{"你好，版本3.5很", "好"},
		{"请", "看e.example/数据很多"},
	} {
		if text := ticks(c[0] + c[1]); text[:Settled(text)] != ticks(c[0]) {
			t.Errorf("%q: got %q, want %q", text, text[:Settled(text)], ticks(c[0]))
		}
	}
}

func TestWhatIsSettledIsNeverTakenBack(t *testing.T) {
	pieces := []string{
		"word ", "end.\n\n", "\n- item ", "**bold** ", "你好", "。", "[x] ", "´e.example/x y´ ", "\n´´´go\ne.example/x [\n\n´´´\n", "a ´ b e.example/x\n\n",
		"[a b](https://e.example/(x) 'a b') ", "![a b](https://e.example/x)", "[a b](https://ok.example/a), ", " https://ok.example/a ",
		"(www.e.example) ", "e.example/数据 ", "<https://e.example/x|a b> ",
	}
	rng := rand.New(rand.NewPCG(9, 10))
	for range 100 {
		markdown := randomText(rng, pieces)
		whole, shown := Unlink(markdown, isKnown), 0
		for end := range len(markdown) + 1 {
			settled := Settled(markdown[:end])
			if settled < shown || settled > shown && !strings.HasPrefix(whole, Unlink(markdown[:settled], isKnown)) {
				t.Fatalf("%q, after %d bytes had been shown, shows %q of %q", markdown[:end], shown, Unlink(markdown[:settled], isKnown), whole)
			}
			shown = settled
		}
	}
}

func BenchmarkSettled(b *testing.B) {
	paragraph := strings.Repeat("Some words, `code` and [a link](https://e.example/x). 你好。", 320)
	for b.Loop() {
		Settled(paragraph)
	}
}
