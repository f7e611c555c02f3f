package bot

import (
	"cmp"
	"slices"
	"strings"

	"chief/agent"
	"chief/storage"
	"chief/tools"
	"chief/words"
)

// compose turns a finished turn into what its readers get.
func compose(turn agent.Turn) storage.Body {
	outcome := tools.OutcomeOf(turn.Steps)
	text := turn.Answer()
	switch {
	case outcome.Moved:
		return storage.Body{Note: "That needs your private things, so I will answer in your DM."}
	case outcome.Finish != nil:
		text = outcome.Finish.Summary
	case turn.Steps[len(turn.Steps)-1].Reply.Truncated:
		text += "\n\n*(The answer was cut off here, at the model's length limit.)*"
	}
	return storage.Body{Markdown: words.Paragraphs(text, sources(text, outcome.Sources))}
}

const maxSources = 10

var linkText = strings.NewReplacer("[", "(", "]", ")", "<", "", ">", "", `\`, "", "`", "")

// sources lists the pages that were read, if the answer cites none of them itself.
func sources(text string, read []tools.Source) string {
	cited := func(s tools.Source) bool { return strings.Contains(text, strings.TrimSuffix(s.URL, "/")) }
	if len(read) == 0 || slices.ContainsFunc(read, cited) {
		return ""
	}
	list := "Sources:"
	for _, source := range read[:min(len(read), maxSources)] {
		target := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(source.URL)
		list += "\n- [" + linkText.Replace(words.Line(cmp.Or(source.Title, source.URL), 80)) + "](" + target + ")"
	}
	return list
}
