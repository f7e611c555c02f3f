package ledger

import (
	"regexp"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
)

// The model puts a table's result or a chart into a text by writing {{table:ID}}
// or {{chart:ID}}. It is stored so, and filled in only where people read it.
var placeholderToken = regexp.MustCompile(`\{\{ *(?:table|chart): *(\w+) *\}\}`)

// Placeholders returns the results and charts that a text's placeholders stand
// for. If the audience may not see one, it returns the others and a Refusal.
func Placeholders(r storage.Reader, a core.Audience, markdown string) (refs []FileRef, err error) {
	for _, match := range placeholderToken.FindAllStringSubmatch(markdown, -1) {
		file, failure := FindFile(r, a, match[1])
		switch {
		case failure != nil:
			err = failure
		case file.Kind != TableResult && file.Kind != Chart:
			err = core.Refusef("%s is not a result or a chart of transform_table.", match[1])
		case !slices.Contains(refs, file.FileRef):
			refs = append(refs, file.FileRef)
		}
	}
	return refs, err
}

// Filled is a text with its results in place. Its charts are Markdown images with the target chart:ID.
type Filled struct {
	Markdown string
	Charts   []File
}

// Fill replaces the placeholders that stand for the given files.
func Fill(r storage.Reader, markdown string, refs []FileRef) (Filled, error) {
	var filled Filled
	content := map[string]string{}
	for _, ref := range refs {
		file, err := GetText(r, ref)
		if err != nil {
			return filled, err
		}
		content[ref.ID] = file.Markdown
		if file.Kind == Chart {
			content[ref.ID], filled.Charts = "![Chart](chart:"+ref.ID+")", append(filled.Charts, file)
		}
	}
	filled.Markdown = placeholderToken.ReplaceAllStringFunc(markdown, func(token string) string {
		if text, ok := content[strings.ToLower(placeholderToken.FindStringSubmatch(token)[1])]; ok {
			return "\n\n" + strings.TrimSpace(text) + "\n\n"
		}
		return token
	})
	return filled, nil
}

// StillUsed returns those of some files that a text has placeholders for.
func StillUsed(markdown string, refs []FileRef) []FileRef {
	matches := placeholderToken.FindAllStringSubmatch(markdown, -1)
	return slices.DeleteFunc(slices.Clone(refs), func(ref FileRef) bool {
		return !slices.ContainsFunc(matches, func(match []string) bool { return strings.EqualFold(match[1], ref.ID) })
	})
}
