package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"chief/bot/slack/markdown"
)

func TestDefuse(t *testing.T) {
	// In want, · stands for a zero-width space.
	for _, want := range []string{
		"<·!here> <·!channel|all> <·!EVERYONE> <·!subteam^S1|@ops> <·@U123> <·@W1|dana>",
		"`<·!here>` \\<·!channel>\n```\n<·@U1>\n```",
		"@·here, (@·channel) _@·everyone_ @·Here/@·channel",
		"ops@here.com https://youtube.com/@channel @hereford",
		"<!DOCTYPE html> <!-- note --> a <@ b <#C1> <https://example.com>",
	} {
		text := strings.ReplaceAll(want, "·", "")
		got := markdown.Defuse(text)
		if shown := strings.ReplaceAll(got, "\u200b", "·"); shown != want {
			t.Errorf("Defuse(%q) = %q, want %q", text, shown, want)
		}
		if again := markdown.Defuse(got); again != got {
			t.Errorf("defusing %q again gave %q", got, again)
		}
	}
}

func TestSplit(t *testing.T) {
	const short = "# Plan\nFirst *this*.\n\n- a\n  - b\n\n```sh\n# note\n\nls\n```\n\n| a | b |\n| --- | ---: |\n| 1 | 2 |"
	a, b := strings.Repeat("a", 6000), strings.Repeat("b", 6000)
	const header = "| n |\n| --- |"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"blank":               {" \n\t\r\n", nil},
		"short text is kept":  {short, []string{short}},
		"between paragraphs":  {a + "\n\nx\n" + b, []string{a, "x\n" + b}},
		"between lines":       {a + "\nx " + b, []string{a, "x " + b}},
		"between words":       {a + " " + b, []string{a + " ", b}},
		"fence is reopened":   {"Code:\n```go\n" + a + "\n" + b + "\n```", []string{"Code:\n```go\n" + a + "\n```", "```go\n" + b + "\n```"}},
		"fence is closed":     {"~~~\nx", []string{"~~~\nx\n~~~"}},
		"fence leaves a list": {"1. Run:\n    ```sh\n    a\n      b\n    ```\n    Done.\n2. Go", []string{"1. Run:\n```sh\na\n  b\n```\nDone.\n2. Go"}},
		"header is repeated": {
			header + strings.Repeat("\n| 1 |", 100),
			[]string{header + strings.Repeat("\n| 1 |", 99), header + "\n| 1 |"},
		},
		"rows of dashes": {
			header + strings.Repeat("\n| - |", 40),
			[]string{header + strings.Repeat("\n| - |", 38), header + strings.Repeat("\n| - |", 2)},
		},
		"extra cells are kept": {"a|b\n-|-\n1|2|3", []string{"| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |"}},
		"many headings":        {strings.Repeat("# h\n", 41), []string{strings.Repeat("# h\n", 39) + "# h", "# h"}},
		"broken UTF-8":         {"a\xffb", []string{"a\uFFFDb"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, markdown.Split(test.text)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBlocks(t *testing.T) {
	for text, want := range map[string]int{
		"":                            0,
		"a\n\nb\n- c":                 1,
		"a\n# b\nc\n\n---\nd":         5,
		"```\n# a\n# b\n```":          1,
		"- a\n  ```\n# b\n# c\n  ```": 4,
	} {
		if got := markdown.Blocks(text); got != want {
			t.Errorf("Blocks(%q) = %d, want %d", text, got, want)
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "## Part %d\n\n%s\n\n", i, strings.Repeat("Some words in a sentence. ", 20))
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		markdown.Split(text.String())
	}
}
