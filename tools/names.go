package tools

import (
	"encoding/json"
	"regexp"
)

// Models write people as the workspace's markup does, which on a card, a page or in a mail is a bare id.

// Named returns a text of the model's with names in place of such ids.
func (b *Box) Named(text string) string {
	if b.Directory != nil {
		text, _ = b.Directory.Named(text)
	}
	return text
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	onlyIDs    = regexp.MustCompile(`^(?:[\s,]*<[@#][^<>]*>)+\s*$`)
)

// namedArguments is Named for each text in a call. One that is nothing but ids is meant as ids.
func (b *Box) namedArguments(args json.RawMessage) json.RawMessage {
	return jsonString.ReplaceAllFunc(args, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) != nil || onlyIDs.MatchString(text) {
			return literal
		}
		named, _ := json.Marshal(b.Named(text)) // It is a string.
		return named
	})
}
