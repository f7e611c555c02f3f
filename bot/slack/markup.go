package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/storage/ledger"
)

// translator turns Slack's markup into plain words, and collects who and what they mention, and which messages it has read.
type translator struct {
	*Surface
	mentions []bot.Mention
	copies   []ledger.Copy
}

var (
	token    = regexp.MustCompile(`<([^<>|\s]+)(?:\|([^<>]*))?>`)
	unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

func (t *translator) plain(ctx context.Context, text string) string {
	var out strings.Builder
	at := 0
	for _, span := range token.FindAllStringIndex(text, -1) {
		parts := token.FindStringSubmatch(text[span[0]:span[1]])
		out.WriteString(unescape.Replace(text[at:span[0]]))
		out.WriteString(t.token(ctx, unescape.Replace(parts[1]), unescape.Replace(parts[2])))
		at = span[1]
	}
	return out.String() + unescape.Replace(text[at:])
}

func (t *translator) token(ctx context.Context, target, label string) string {
	switch id := target[1:]; target[0] {
	case '@':
		return "@" + t.mention(t.userName(ctx, id), id)
	case '#':
		if label == "" {
			label = id // Anyone can type an id, so a private channel's name is not looked up for them.
			if r := t.knownRoom(ctx, id); r.Name != "" && !r.Private {
				label = r.Name
			}
		}
		return t.mention("#"+label, id)
	case '!':
		return cmp.Or(label, "@"+id)
	}
	address := strings.TrimPrefix(strings.TrimPrefix(target, "mailto:"), "tel:")
	if label == "" || label == address || strings.HasSuffix(address, "://"+label) {
		return address
	}
	return label + " (" + address + ")"
}

func (t *translator) mention(name, id string) string {
	if mention := (bot.Mention{Name: name, ID: id}); !slices.Contains(t.mentions, mention) {
		t.mentions = append(t.mentions, mention)
	}
	return name
}
