package scheduler

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// plainReminder takes on a message that only asks for a reminder. Whatever it declines goes to the model.
func plainReminder(m bot.Message) bot.Errand {
	w, ok := wishIn(m.Reading)
	if !ok {
		return nil
	}
	readings, doubt := w.read(m)
	if len(readings) == 0 || doubt != nil && !m.NoModel {
		return nil
	}
	return func(ctx context.Context, s *tools.Session) (bot.Handler, error) {
		pointsOnly, quotes := onlyPointing.MatchString(readings[0].What), m.About.Link != ""
		// A file is for the model to look at, unless it merely came with the message that all this is about.
		needsModel := func(a ledger.Attachment) bool { return !pointsOnly || !quotes || !a.Earlier && !a.Forwarded }
		if slices.ContainsFunc(m.Attachments, needsModel) || pointsOnly && !quotes && !m.NoModel {
			return nil, nil
		}
		return w.prepare(ctx, s, m.Reading, readings, doubt)
	}
}

func remindCommand(m bot.Message) bot.Errand {
	return func(ctx context.Context, s *tools.Session) (bot.Handler, error) {
		w := wishOf(m.Text, m.Mentions)
		readings, err := w.read(m)
		if len(readings) == 0 {
			return nil, core.Refusal("No reminder was set. " + words.Sentence(err.Error()))
		}
		return w.prepare(ctx, s, m.Reading, readings, err)
	}
}

// prepare looks up where a reminder goes. The handler sets it or, if there is a doubt, offers its readings.
func (w wish) prepare(ctx context.Context, s *tools.Session, m bot.Reading, readings []when.Reminder, doubt error) (bot.Handler, error) {
	var specs []Spec
	places, err := w.places(ctx, s)
	for _, r := range readings {
		r.What = withChannelNames(ctx, s, r.What, m.Mentions)
		spec := ReminderSpec(r, m.About, places...)
		switch {
		case r.ByEmail:
			spec.Destinations = make([]core.Place, 1)
			spec.Destinations[0], err = s.OwnMailbox(s.Actor.Person)
		case s.Run.Kind == ledger.CommandRun && places == nil:
			spec.Destinations = []core.Place{s.Actor.Home()}
		case places == nil:
			spec.Destinations = []core.Place{defaultDestination(s.Actor, spec.Schedule.Recurring())}
		}
		specs = append(specs, spec)
	}
	return func(o bot.Request, _ string) (string, error) {
		if doubt != nil {
			return "", offer(o, specs, doubt)
		}
		_, err := Create(o.Tx, o.Actor, specs[0])
		return "", err
	}, err
}

// places returns none for a reminder that is only the asker's.
func (w wish) places(ctx context.Context, s *tools.Session) (places []core.Place, err error) {
	for i := 0; err == nil && w.forOthers() && i < min(len(w.readers), MaxDestinations+1); i++ {
		place := s.Actor.Home()
		if id := w.readers[i]; id == forHere {
			place, err = s.Place(ctx, s.Actor.Here.Channel)
		} else if id != forMe {
			place, err = s.Place(ctx, id)
		}
		places = append(places, place)
	}
	return distinct(places), err
}

// withChannelNames names the private channels in a text, which arrive as ids, as far as the asker may know them.
func withChannelNames(ctx context.Context, s *tools.Session, text string, mentions []bot.Mention) string {
	for _, m := range mentions[:min(len(mentions), MaxDestinations)] {
		if m.Name != "#"+m.ID || !strings.Contains(text, m.Name) {
			continue
		} else if place, err := s.Place(ctx, m.ID); err == nil {
			text = strings.ReplaceAll(text, m.Name, place.Name)
		}
	}
	return text
}

var (
	onlyPointing = regexp.MustCompile(`(?i)^(?:this|that|it)(?: (?:message|thread|post|one))?\W*$`)
	pointing     = regexp.MustCompile(`(?i)\bthis\b|` + onlyPointing.String())
	// mereName keeps out of a title, which the model reads, what an app may choose to call itself. Compiled, it takes a megabyte.
	mereName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\pL[\pL'’-]{0,19}(?: [\pL'’-]{1,20}){0,2}$`) })
)

const maxQuoted = 600

// ReminderSpec is a reminder that code has read from a person's own words.
// If the words point to a message, as "this" does, it quotes and links that.
func ReminderSpec(r when.Reminder, about bot.Remark, to ...core.Place) Spec {
	spec := Spec{Instructions: r.What, Mode: Remind, Schedule: r.Schedule, FixedZone: r.NamedZone, Destinations: to}
	if about.Link != "" && pointing.MatchString(r.What) {
		spec.About.Link = about.Link
		if about.Text != "" {
			spec.About.Text = words.Cut(about.Author+": "+about.Text, maxQuoted)
		}
		if onlyPointing.MatchString(r.What) {
			if spec.Instructions = "a message"; mereName().MatchString(about.Author) {
				spec.Instructions += " from " + about.Author
			}
		}
	}
	spec.Title = spec.Instructions
	return spec
}

const usualDelay = "in 1 hour"

// remindOfMessage sets a reminder in the person's DM, which quotes and links a message.
var remindOfMessage = bot.MessageAction{
	ID: "remind_me", Label: "Remind me", Submit: "Set reminder",
	Fields: []bot.Field{{Name: "when", Label: "When", Value: usualDelay, Hint: "Such as “in 20 minutes”, “tomorrow at 9am” or “next week”."}},
	Do: func(o bot.Request, m bot.Pointed, values map[string]string) error {
		spec := ReminderSpec(when.Reminder{What: "this"}, m.Remark, o.Actor.Home())
		if err := spec.reword(cmp.Or(values["when"], usualDelay), o.Actor, o.Tx.Now); err != nil {
			return err
		}
		_, err := Create(o.Tx, o.Actor, spec)
		return err
	},
}

const replaced = "Replaced by your edit."

// replaceReminder deletes the reminder of an earlier run, for which an edit has just set another.
// If the first has been sent and the time of the second has passed too, there is nothing left to remind of.
func replaceReminder(o bot.Request, earlier int64) error {
	tasks, err := storage.Many[Task](o.Tx.Reader, selectTasks+`run_id IN ($1, $2) AND state <> 'deleted' ORDER BY run_id`, earlier, o.Run.ID)
	sent := false
	for _, task := range tasks {
		switch {
		case task.RunID == earlier && task.State == Finished:
			sent = true
		case task.RunID == earlier:
			_, unwithdrawn := takeDraft(o.Tx, o.Actor, task)
			task.State = Deleted
			err = cmp.Or(err, unwithdrawn, save(o.Tx, task, replaced))
		case sent && !task.NextAt.After(o.Tx.Now):
			task.State = Deleted
			err = cmp.Or(err, updateTask(o.Tx, task), ledger.DropReceipt(o.Tx, o.Run.ID, subject(task.ID)))
		}
	}
	return cmp.Or(err, ledger.Settle(o.Tx, choice(earlier), replaced))
}
