package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/slack-go/slack"
	"golang.org/x/text/unicode/norm"

	"chief/storage"
	"chief/tools"
)

// listed is a person or a channel, with the names that it can be found by.
type listed struct {
	tools.Match
	names []string
}

// Find implements tools.Directory. If any name fits exactly, those that only begin alike are left out.
func (s *Surface) Find(ctx context.Context, asker, name string) ([]tools.Match, error) {
	name = strings.TrimSpace(name)
	wanted := fold(name)
	if wanted == "" {
		return nil, storage.Refusal("Give a name to look for.")
	}
	roster, err := s.roster.get("", s.now(), func() ([]listed, error) { return s.listAll(withPatience(ctx)) })
	if err == nil && !slices.ContainsFunc(roster, func(l listed) bool { return l.fits(wanted) }) {
		if roster, err = s.listAll(withPatience(ctx)); err == nil { // They may be new.
			s.roster.put("", roster, s.now())
		}
	}
	if err != nil {
		return nil, fault(err)
	}
	var exact, partial []tools.Match
	for _, l := range roster {
		if !l.fits(wanted) || name[0] == '#' && !l.Channel || name[0] == '@' && l.Channel {
			continue
		}
		if l.Private {
			if in, err := s.isIn(ctx, asker, l.ID); err != nil && !lasting(err) {
				return nil, fault(err)
			} else if !in {
				continue
			}
		}
		// "Dana" must not mean the one whose handle that is, when there are several.
		if wanted == l.names[0] && (l.Channel || strings.Contains(wanted, " ")) {
			exact = append(exact, l.Match)
		} else {
			partial = append(partial, l.Match)
		}
	}
	if len(exact) > 0 && (name[0] == '#' || strings.Contains(wanted, " ")) {
		return exact, nil
	}
	return append(exact, partial...), nil
}

// fits reports whether each wanted word begins a word of one of the names.
func (l listed) fits(wanted string) bool {
	return slices.ContainsFunc(l.names, func(name string) bool {
		return !slices.ContainsFunc(strings.Fields(wanted), func(word string) bool { return !strings.Contains(" "+name, " "+word) })
	})
}

// fold drops case, accents and punctuation.
func fold(name string) string {
	bare := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(name))
	return strings.Join(strings.Fields(bare), " ")
}

func (s *Surface) listAll(ctx context.Context) ([]listed, error) {
	self, err := s.identity(ctx)
	if err != nil {
		return nil, err
	}
	var all []listed
	for user, err := range s.users(ctx) {
		if err != nil {
			return nil, err
		}
		if !user.Deleted && !user.IsBot && user.ID != "USLACKBOT" {
			match := tools.Match{ID: user.ID, Name: displayName(&user), Title: user.Profile.Title, Email: user.Profile.Email, Guest: !isMember(&user, self)}
			all = append(all, listed{match, []string{fold(match.Name), fold(user.Profile.DisplayName), fold(user.Name)}})
		}
	}
	for channel, err := range s.channels(ctx) {
		if err != nil {
			return nil, err
		}
		all = append(all, listed{channelMatch(&channel), []string{fold(channel.Name)}})
	}
	return all, nil
}

func channelMatch(channel *slack.Channel) tools.Match {
	return tools.Match{ID: channel.ID, Name: channelName(channel), Channel: true, Private: channel.IsPrivate || channel.IsMpIM}
}

// channelNamed returns the id of the channel that an id or an exact name means.
func (s *Surface) channelNamed(ctx context.Context, asker, name string) (string, error) {
	if match := slackID.FindStringSubmatch(name); match != nil {
		return match[1], nil
	}
	name = "#" + strings.ToLower(strings.TrimPrefix(name, "#"))
	matches, err := s.Find(ctx, asker, name)
	if i := slices.IndexFunc(matches, func(m tools.Match) bool { return m.Name == name }); i >= 0 {
		return matches[i].ID, nil
	}
	return "", cmp.Or(err, error(storage.Refusef("The channel %s was not found. A private one needs both the person and chief as members.", name)))
}
