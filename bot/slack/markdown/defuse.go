package markdown

import (
	"regexp"
	"strings"
)

// invisible is a zero-width space. It stops Slack from reading markup, which a backslash does not.
const invisible = "\u200b"

var (
	mentionToken = regexp.MustCompile(`(?i)<(@\w|!(?:here|channel|everyone|group|subteam))`)
	// The optional groups catch what is no mention: ops@here.com, youtube.com/@channel, @hereford.
	bareMention = regexp.MustCompile(`(?i)([a-z0-9]|\.[a-z]+/)?@(?:here|channel|everyone)([a-z0-9])?`)
)

// Defuse returns text that reads the same but notifies nobody. Code is treated like prose, as it is no
// dependable shelter in Slack. Defusing twice changes nothing more.
func Defuse(text string) string {
	text = mentionToken.ReplaceAllString(text, "<"+invisible+"$1")
	if !strings.Contains(text, "@") {
		return text
	}
	return bareMention.ReplaceAllStringFunc(text, func(match string) string {
		if around := bareMention.FindStringSubmatch(match); around[1] != "" || around[2] != "" {
			return match
		}
		return "@" + invisible + match[1:]
	})
}
