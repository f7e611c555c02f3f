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

// listed is a person or a channel, with its folded name.
type listed struct {
	tools.Match
	name string
}

// Find implements tools.Directory.
func (s *Surface) Find(ctx context.Context, asker, name string) ([]tools.Match, error) {
	name = strings.TrimSpace(name)
	wanted := fold(name)
	if wanted == "" {
		return nil, core.Refusal("Give a name to look for.")
	}
	candidates, err := s.fitting(ctx, wanted, name[0] != '#', name[0] != '@')
	if err != nil {
		return nil, fault(err)
	}
	if candidates, err = s.visibleTo(withPatience(ctx), asker, candidates); err != nil {
		return nil, fault(err)
	}
	var exact, partial []tools.Match
	for _, l := range candidates {
		if wanted == l.name {
			exact = append(exact, l.Match)
		} else {
			partial = append(partial, l.Match)
		}
	}
	// A channel's name or a full name settles it. "Dana" does not, even if that is all of one person's name.
	if len(exact) > 0 && (name[0] == '#' || strings.Contains(wanted, " ")) {
		return exact, nil
	}
	return append(exact, partial...), nil
}

// fitting looks among the roster's people, its channels or both, and has them renewed if nothing fits.
func (s *Surface) fitting(ctx context.Context, wanted string, people, rooms bool) ([]listed, error) {
	var loads, renewals []func(context.Context) error
	if people {
		loads, renewals = append(loads, s.roster.people.load), append(renewals, s.roster.people.refresh)
	}
	if rooms {
		loads, renewals = append(loads, s.roster.rooms.load), append(renewals, s.roster.rooms.refresh)
	}
	if err := together(ctx, loads...); err != nil {
		return nil, err
	} else if found := s.pick(wanted, people, rooms); len(found) > 0 {
		return found, nil
	}
	err := together(ctx, renewals...)
	return s.pick(wanted, people, rooms), err
}

// pick returns what fits, people first, and then by name.
func (s *Surface) pick(wanted string, people, rooms bool) []listed {
	var found, channels []listed
	words := strings.Fields(wanted)
	for c := range s.roster.people.all() {
		if people && c.Ours && !c.Absent && fits(words, c.Names[:]...) {
			found = append(found, listed{tools.Match{ID: c.ID, Name: c.Name, Title: c.Title, Email: c.Email, Guest: !c.Member}, c.Names[0]})
		}
	}
	for r := range s.roster.rooms.all() {
		if rooms && fits(words, r.Folded) {
			channels = append(channels, listed{r.match(), r.Folded})
		}
	}
	byName := func(a, b listed) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.ID, b.ID)) }
	slices.SortFunc(found, byName)
	slices.SortFunc(channels, byName)
	return append(found, channels...)
}

// visibleTo leaves out the private channels that Slack does not say the asker is in.
func (s *Surface) visibleTo(ctx context.Context, asker string, found []listed) ([]listed, error) {
	if !slices.ContainsFunc(found, func(l listed) bool { return l.Private }) {
		return found, nil
	}
	theirs := map[string]bool{}
	for channel, err := range s.channelsOf(ctx, asker, "private_channel") {
		if lasting(err) {
			break
		} else if err != nil {
			return nil, err
		}
		theirs[channel.ID] = true
	}
	return slices.DeleteFunc(found, func(l listed) bool { return l.Private && !theirs[l.ID] }), nil
}

// fits reports whether each wanted word begins a word of one of the names.
func fits(wanted []string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(" "+name, " "+word) })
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

// channelNamed returns the channel that an id or an exact name means, if the asker can see it.
func (s *Surface) channelNamed(ctx context.Context, asker, name string) (*slack.Channel, error) {
	if match := slackID.FindStringSubmatch(name); match != nil {
		return s.channelOf(ctx, asker, match[1])
	}
	name = "#" + strings.ToLower(strings.TrimPrefix(name, "#"))
	matches, err := s.Find(ctx, asker, name)
	if i := slices.IndexFunc(matches, func(m tools.Match) bool { return m.Name == name }); i >= 0 {
		return s.channelOf(ctx, asker, matches[i].ID)
	}
	return nil, cmp.Or(err, channelNotFound(name))
}
