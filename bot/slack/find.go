package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/slack-go/slack"
	"golang.org/x/text/unicode/norm"

	"chief/core"
	"chief/tools"
)

// listed is a person or a channel, with the names that it can be found by.
type listed struct {
	tools.Match
	names []string
}

// Find implements tools.Directory.
func (s *Surface) Find(ctx context.Context, asker, name string) ([]tools.Match, error) {
	name = strings.TrimSpace(name)
	wanted := fold(name)
	if wanted == "" {
		return nil, core.Refusal("Give a name to look for.")
	}
	candidates, err := s.fitting(withPatience(ctx), wanted)
	if err != nil {
		return nil, fault(err)
	}
	var exact, partial []tools.Match
	for _, l := range candidates {
		switch visible, err := s.visibleTo(ctx, asker, l); {
		case err != nil:
			return nil, fault(err)
		case !visible, name[0] == '#' && !l.Channel, name[0] == '@' && l.Channel:
		case wanted == l.names[0]:
			exact = append(exact, l.Match)
		default:
			partial = append(partial, l.Match)
		}
	}
	// A channel's name or a full name settles it. "Dana" does not, even if that is all of one person's name.
	if len(exact) > 0 && (name[0] == '#' || strings.Contains(wanted, " ")) {
		return exact, nil
	}
	return append(exact, partial...), nil
}

// fitting looks in a recent list of everything, and in a new one if nothing fits.
func (s *Surface) fitting(ctx context.Context, wanted string) ([]listed, error) {
	pick := func(roster []listed) []listed {
		return slices.DeleteFunc(slices.Clone(roster), func(l listed) bool { return !l.fits(wanted) })
	}
	fresh := false
	roster, err := s.roster.get("", s.now(), func() ([]listed, error) { fresh = true; return s.listAll(ctx) })
	if found := pick(roster); err != nil || fresh || len(found) > 0 {
		return found, err
	}
	if roster, err = s.listAll(ctx); err == nil {
		s.roster.put("", roster, s.now())
	}
	return pick(roster), err
}

func (s *Surface) visibleTo(ctx context.Context, asker string, l listed) (bool, error) {
	if !l.Private {
		return true, nil
	}
	in, err := s.isIn(ctx, asker, l.ID)
	if lasting(err) {
		return false, nil
	}
	return in, err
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
	return "", cmp.Or(err, channelNotFound(name))
}
