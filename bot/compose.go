package bot

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"chief/agent"
	"chief/core"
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
	return storage.Body{Markdown: words.Paragraphs(text, limitsReached(outcome), sources(text, outcome.Sources), teamFiles(text, outcome.TeamFiles))}
}

// enclose gives a body the files that its run made, and the results that its placeholders stand for.
func enclose(r storage.Reader, run *storage.Run, body *storage.Body) (err error) {
	if body.Files, err = r.FilesMadeBy(run.ID); err != nil {
		return err
	}
	body.Fills, err = r.Placeholders(run.Audience(), body.Markdown)
	if _, unknown := errors.AsType[core.Refusal](err); unknown {
		return nil // That placeholder is shown as it was written.
	}
	return err
}

func limitsReached(outcome tools.Outcome) string {
	var lines []string
	for _, channel := range outcome.Cut {
		lines = append(lines, "*(I read only the latest "+words.Number(tools.MaxTranscript)+" messages of "+channel+", which is my limit.)*")
	}
	return words.Paragraphs(slices.Compact(lines)...)
}

// teamFiles names the team's files that were consulted, if the answer names none of them itself.
func teamFiles(text string, names []string) string {
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, path.Base(name)) }) {
		return ""
	}
	return "Consulted: `" + strings.Join(names[:min(len(names), maxSources)], "`, `") + "`"
}

const maxSources = 10

var linkText = strings.NewReplacer("[", "(", "]", ")", "<", "", ">", "", `\`, "", "`", "")

// sources lists the pages that were read, if the answer cites none of them itself.
func sources(text string, read []core.Source) string {
	cited := func(s core.Source) bool { return strings.Contains(text, strings.TrimSuffix(s.URL, "/")) }
	if len(read) == 0 || slices.ContainsFunc(read, cited) {
		return ""
	}
	list := []string{"Sources:"}
	for _, source := range read[:min(len(read), maxSources)] {
		target := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(source.URL)
		list = append(list, "- ["+linkText.Replace(words.Line(cmp.Or(source.Title, source.URL), 80))+"]("+target+")")
	}
	return words.Lines(list...)
}
