package slack

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/bot/slack/markdown"
)

// namingPatience bounds the look-ups for ids that the roster lacks.
const namingPatience = 2 * time.Second

var idToken = regexp.MustCompile(`<(@[UW]|#[CG])([A-Z0-9]+)(?:\|[^<>]*)?>`)

// Named implements tools.Directory. An id that is nobody's stays as it was written, and so does a private channel's.
func (s *Surface) Named(text string) (string, map[string]string) {
	ctx, cancel := context.WithTimeout(s.closing, namingPatience)
	defer cancel()
	people := map[string]string{}
	return idToken.ReplaceAllStringFunc(text, func(token string) string {
		parts := idToken.FindStringSubmatch(token)
		id := parts[1][1:] + parts[2]
		if token[1] == '#' {
			if r := s.knownRoom(ctx, id); r.Name != "" && !r.Private {
				return r.label()
			}
		} else if name := s.userName(ctx, id); name != id {
			people[id] = "@" + name
			return people[id]
		}
		return token
	}), people
}

// withPings makes real mentions of the names of some people, given by id, in defused text. Of namesakes, each is notified.
func withPings(text string, people map[string]string) string {
	tokens := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(people)) {
		name := markdown.Defuse(people[id])
		tokens[name] = strings.TrimSpace(tokens[name] + " <@" + id + ">")
	}
	if len(tokens) == 0 {
		return text
	}
	names := slices.SortedFunc(maps.Keys(tokens), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	// A letter on either side marks what only looks like one: ops@Ben.example, @Benjamin.
	pattern := regexp.MustCompile(`[a-zA-Z0-9]?(?:` + strings.Join(names, "|") + `)[\p{Latin}0-9]?`)
	return pattern.ReplaceAllStringFunc(text, func(match string) string { return cmp.Or(tokens[match], match) })
}
