package asks

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/colleagues"
	"chief/core"
	"chief/tools"
	"chief/when"
	"chief/words"
)

const day = 24 * time.Hour

// Terms are the parts of an ask besides its people and its question.
type Terms struct {
	Within    string   `json:"within,omitempty" doc:"The time to answer, such as 90s or 2d."`
	Due       string   `json:"due,omitempty" doc:"In place of within: the deadline, or the first of an ask that repeats."`
	At        string   `json:"at,omitempty" doc:"When to ask: a local time, or everyday English. By default at once."`
	Cron      string   `json:"cron,omitempty"`
	RRule     string   `json:"rrule,omitempty"`
	Summary   string   `json:"summary,omitempty" doc:"How the model is to sum up; or “none”."`
	DeliverTo []string `json:"deliver_to,omitempty" doc:"Where the digest goes: dm, email, a mail address, a channel's or a user's id."`
}

// AskFields are the parts of an ask. In an edit, what is left out stays as it is.
type AskFields struct {
	People   []string `json:"people,omitempty" doc:"User ids, or a channel's id for its members."`
	Question string   `json:"question,omitempty"`
	Terms
}

// draft is a new or changed ask on its way to approval.
type draft struct {
	Spec   Spec     `json:"spec"`
	People []string `json:"people"`
	Room   string   `json:"room,omitempty"`
	// Retimed is set if the schedule is new, and so the next round must be worked out again.
	Retimed bool `json:"retimed,omitempty"`
}

// lookUp gives the draft the people and the readers that some fields name.
func (d *draft) lookUp(ctx context.Context, s *tools.Session, f AskFields) (err error) {
	if len(f.People) > 0 {
		if d.People, err = admit(ctx, s, f.People); err != nil {
			return err
		}
	}
	if len(f.DeliverTo) > maxReaders {
		return core.Refusef("A digest can go to at most %d places.", maxReaders)
	} else if len(f.DeliverTo) > 0 {
		d.Spec.Readers = nil
	}
	for _, name := range f.DeliverTo {
		place, err := s.Destination(ctx, strings.TrimSpace(name))
		if err != nil {
			return err
		} else if place.Surface == "" || place.Aside {
			place = s.Actor.Home()
		}
		if !slices.ContainsFunc(d.Spec.Readers, func(p core.Place) bool { return p.Key() == place.Key() }) {
			d.Spec.Readers = append(d.Spec.Readers, place)
		}
	}
	return nil
}

var (
	nameInList = regexp.MustCompile(`<[^<>]*>|[^\s,;]+`)
	aChannel   = regexp.MustCompile(`^(?:<?#|[CG][A-Z0-9]+$)`)
)

// admit returns the ids of the people that some ids stand for. Someone who is named must be able to answer; of a channel, those who cannot are left out.
func admit(ctx context.Context, s *tools.Session, names []string) (people []string, err error) {
	names = nameInList.FindAllString(strings.Join(names, " "), -1)
	var ids []string
	for _, name := range names {
		some := []string{name}
		if aChannel.MatchString(name) {
			some, err = membersOf(ctx, s, name)
		}
		if ids = slices.Compact(slices.Sorted(slices.Values(append(ids, some...)))); err != nil || len(ids) > maxPeople {
			return nil, cmp.Or(err, core.Refusef("An ask can go to at most %d people.", maxPeople))
		}
	}
	for _, id := range ids {
		if person, err := colleagues.Admit(ctx, s, id); err != nil && (slices.Contains(names, id) || !core.IsRefusal(err)) {
			return nil, err
		} else if err == nil && !slices.Contains(people, person.ID) {
			people = append(people, person.ID)
		}
	}
	return people, nil
}

// membersOf lists the others in a channel. The approval names them, so all who see that must be allowed to see the channel.
func membersOf(ctx context.Context, s *tools.Session, name string) ([]string, error) {
	asker := s.Actor.Person.ID
	channel, members, err := s.Directory.Members(ctx, asker, name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(members, func(id string) bool { return id == asker }), s.Viewers(ctx).May(channel)
}

// revise gives the draft the words and the times of some fields.
func (d *draft) revise(f AskFields, now time.Time, zone *time.Location) error {
	spec := &d.Spec
	spec.Question, spec.Summary = cmp.Or(strings.TrimSpace(f.Question), spec.Question), cmp.Or(strings.TrimSpace(f.Summary), spec.Summary)
	if strings.EqualFold(spec.Summary, "none") {
		spec.Summary = ""
	}
	if f.At+f.Cron+f.RRule != "" {
		schedule, err := f.schedule(now, zone)
		if err != nil {
			return refuse("at", err.Error())
		}
		spec.Schedule, d.Retimed = schedule, d.Retimed || schedule != spec.Schedule
	}
	switch {
	case f.Within != "" && f.Due != "":
		return refuse("due", "Give within or due, not both.")
	case f.Within != "":
		from := now.Truncate(time.Second)
		wait, err := when.New(when.Spec{In: f.Within}, from, zone)
		if err != nil {
			return refuse("within", "Give the time to answer as a length, such as 90s, 4h or 2d.")
		}
		spec.Deadline = Deadline{Within: (Spec{Schedule: wait}).first(from).Sub(from)}
	case f.Due != "":
		due, err := Terms{At: f.Due}.schedule(spec.first(now), zone) // "3pm" is the next after people are asked.
		if errors.Is(err, when.ErrPast) {
			return refuse("due", "The deadline must come after people are asked, which is "+when.Format(spec.first(now), zone)+".")
		} else if err != nil {
			return refuse("due", err.Error())
		}
		spec.Deadline = Deadline{At: (Spec{Schedule: due}).first(spec.first(now))}
	}
	if spec.Schedule.Recurring() && !spec.Deadline.At.IsZero() {
		zone = spec.Schedule.Location()
		spec.Deadline = Deadline{By: when.Wall(spec.Deadline.At, zone).Sub(when.Wall(spec.first(now), zone).Truncate(day))}
	}
	return nil
}

// schedule reads when to ask. Beside a rule, At is its start.
func (t Terms) schedule(now time.Time, zone *time.Location) (when.Schedule, error) {
	switch {
	case t.Cron != "" && t.RRule != "":
		return when.Schedule{}, errors.New("give cron or rrule, not both")
	case t.Cron+t.RRule != "":
		return when.New(when.Spec{Cron: t.Cron, RRule: t.RRule, Start: t.At}, now, zone)
	}
	schedule, err := when.New(when.Spec{At: t.At}, now, zone)
	if err != nil && !errors.Is(err, when.ErrPast) {
		return when.Phrase(t.At, now, zone)
	}
	return schedule, err
}

// check holds a draft to the limits.
func (d *draft) check(now time.Time) error {
	switch spec := d.Spec; {
	case spec.Question == "" || utf8.RuneCountInString(spec.Question) > maxQuestion:
		return refuse("question", "An ask needs a question of at most "+words.Number(maxQuestion)+" characters.")
	case utf8.RuneCountInString(spec.Summary) > maxQuestion:
		return refuse("summary", "Say how to sum up in at most "+words.Number(maxQuestion)+" characters.")
	case len(d.People) == 0:
		return core.Refusal("There is nobody to ask. Bots, guests, closed accounts and those who have left the ask are not asked.")
	case spec.Deadline == Deadline{}:
		return refuse("due", "An ask needs a deadline: give within or due.")
	case spec.Schedule.Recurring() && spec.Schedule.ShortestGap(now) < day:
		return refuse("at", "People can be asked at most once a day.")
	}
	return nil
}

func refuse(field, why string) error {
	return core.FieldRefusal{Field: field, Refusal: core.Refusal(words.Sentence(why))}
}
