package scheduler

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// TriggerKind is a kind of event that can start a task. It is also the name of the argument that asks for it.
type TriggerKind string

// The kinds of trigger.
const (
	OnMessage     TriggerKind = "on_message"
	OnMail        TriggerKind = "on_mail"
	BeforeMeeting TriggerKind = "before_meeting"
)

// nouns name one event of each kind.
var nouns = map[TriggerKind]string{OnMessage: "post", OnMail: "mail", BeforeMeeting: "meeting"}

// MaxLead is how long before a meeting a task may start.
const MaxLead = 7 * 24 * time.Hour

// Trigger starts a task on events, in place of a schedule.
type Trigger struct {
	Kind TriggerKind `json:"kind"`
	// Channel is for OnMessage, and Lead for BeforeMeeting.
	Channel core.Place    `json:"channel,omitzero"`
	Lead    time.Duration `json:"lead,omitempty"`
	// Matching is words or a /pattern/. If it is empty, every event matches.
	Matching string `json:"matching,omitempty"`
}

// Triggered reports whether events start the task, so that its schedule, if it has one, is the time at which it ends.
func (s Spec) Triggered() bool { return s.Trigger.Kind != "" }

// feed names the events that a trigger listens to.
func (t Trigger) feed() string { return string(t.Kind) + t.Channel.Channel }

// String says when the trigger starts its task.
func (t Trigger) String() string {
	rule := "on each " + nouns[t.Kind]
	switch t.Kind {
	case OnMessage:
		rule += " in " + t.Channel.Name
	case BeforeMeeting:
		rule = words.Count(int(t.Lead.Minutes()), "minute") + " before each meeting"
	}
	switch m, _ := parseMatching(t.Matching); { // check has read it.
	case m.pattern != nil:
		return rule + " that matches " + t.Matching
	case t.Matching != "":
		return rule + " with " + m.String()
	}
	return rule
}

// Source is what a feature supplies for a kind of trigger. That feature finds the events too: it
// lists the tasks that are Listening, asks each one's Trigger whether it Matches, and calls Fire.
type Source struct {
	// Offered says whether the model is shown the kind's argument.
	Offered func(*tools.Session) bool
	// Check returns a refusal if the session's person cannot have such a task: "No calendar is connected. …". It is asked
	// when a task is made or edited, and before each run, where a refusal pauses the task and is shown to its owner.
	Check func(context.Context, *tools.Session) error
}

// Listening lists a person's active tasks with a kind of trigger, other than OnMessage.
func Listening(r storage.Reader, kind TriggerKind, owner string) ([]Task, error) {
	tasks, err := storage.Many[Task](r, selectTasks+`id IN (SELECT task_id FROM triggers WHERE owner = $1 AND feed = $2) AND state = 'active' ORDER BY id`, owner, kind)
	return slices.DeleteFunc(tasks, func(t Task) bool { return t.Spec.Trigger.Kind != kind }), err
}

// ListeningSince says when each of those tasks was made, resumed or given its trigger. What happened before is not for it.
func ListeningSince(r storage.Reader, kind TriggerKind, owner string) (map[string]time.Time, error) {
	rows, err := storage.Many[struct {
		ID    string
		Since time.Time
	}](r, `SELECT task_id AS id, since FROM triggers WHERE owner = $1 AND feed = $2 AND since IS NOT NULL`, owner, kind)
	since := map[string]time.Time{}
	for _, row := range rows {
		since[row.ID] = row.Since
	}
	return since, err
}

// Noticing is a sweep for the feature that supplies a kind of trigger. It follows each time that such a task is made, changed or resumed.
func Noticing(kind TriggerKind, notice func(tx *storage.Tx, owner string) error) storage.Sweep {
	return storage.Sweep{
		Name: "look out for the " + nouns[kind] + "s of the task", Table: "tasks", Owner: "owner",
		Due: fmt.Sprintf(`id IN (SELECT task_id FROM triggers WHERE unnoticed AND feed = '%s')`, kind),
		Do: withTask(func(tx *storage.Tx, t Task) error {
			return errors.Join(tx.Exec(`UPDATE triggers SET unnoticed = FALSE WHERE task_id = $1`, t.ID), notice(tx, t.Owner))
		}),
	}
}

// listen keeps a task's row of triggers up to date. One that a schedule has replaced stays, so readers check it against the task.
func listen(tx *storage.Tx, t Task) error {
	if !t.Spec.Triggered() {
		return nil
	}
	trigger := t.Spec.Trigger
	// A spell on a schedule is a break. New matching is one only for posts: since also says from when mails and meetings are still to be found.
	earlier, err := storage.Many[time.Time](tx.Reader, `SELECT since FROM triggers JOIN tasks ON tasks.id = task_id
		WHERE task_id = $1 AND feed = $2 AND since IS NOT NULL AND spec LIKE '%"trigger":%' AND (matching = $3 OR $4)`,
		t.ID, trigger.feed(), trigger.Matching, trigger.Kind != OnMessage)
	since := sql.NullTime{Time: append(earlier, tx.Now)[0], Valid: t.State == Active}
	if err == nil && t.State != Active {
		err = shedEvents(tx, t.ID, "")
	}
	if err != nil {
		return err
	}
	return errors.Join(
		tx.Exec(`DELETE FROM triggers WHERE task_id = $1 AND (feed <> $2 OR matching <> $3)`, t.ID, trigger.feed(), trigger.Matching),
		tx.Exec(`INSERT INTO triggers (task_id, owner, feed, matching, since) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (task_id) DO UPDATE SET unnoticed = TRUE, since = $5`, t.ID, t.Owner, trigger.feed(), trigger.Matching, since),
	)
}

// everything is what an edit gives as matching to have every event match.
const everything = "*"

// trigger reads the arguments that name a kind of trigger. It is zero if none does.
func (a arrangement) trigger(ctx context.Context, s *tools.Session) (t Trigger, err error) {
	switch forms := a.forms(); {
	case len(forms) > 1:
		err = core.Refusef("Nothing was stored, because %s exclude each other. Call again with only one of them. If it repeats, leave out at and in, "+
			`and put the time of day in cron ("minute hour day month weekday") or in rrule (BYHOUR); its first date goes in start.`, strings.Join(forms, " and "))
	case strings.TrimSpace(a.OnMessage) != "":
		t.Kind = OnMessage
		t.Channel, err = watchedChannel(ctx, s, strings.TrimSpace(a.OnMessage))
	case a.OnMail:
		t.Kind = OnMail
	case strings.TrimSpace(a.BeforeMeeting) != "":
		now := s.Store.Now().Truncate(time.Minute)
		wait, unread := when.New(when.Spec{In: a.BeforeMeeting}, now, time.UTC)
		then, _ := wait.Next(now)
		if t.Kind, t.Lead = BeforeMeeting, then.Sub(now).Round(time.Minute); unread != nil || t.Lead < time.Minute || t.Lead > MaxLead {
			err = core.Refusal("before_meeting is a time from 1m to 7d, such as 15m.")
		}
	}
	return t, err
}

// match changes what the trigger is matching, unless it is given nothing.
func (t *Trigger) match(matching string) {
	if matching = strings.TrimSpace(matching); matching == everything {
		t.Matching = ""
	} else if matching != "" {
		t.Matching = matching
	}
}

// watchedChannel looks up a channel that both the person and chief are in.
func watchedChannel(ctx context.Context, s *tools.Session, name string) (core.Place, error) {
	if !s.InWorkspace() {
		return core.Place{}, core.Refusal("Only members of a Slack workspace can have a task start on a channel's posts.")
	}
	channel, err := s.Directory.Membership(ctx, s.Actor.Person.ID, name)
	if err != nil {
		return core.Place{}, err
	}
	return s.Place(ctx, channel.ID)
}

// withholds is a tool's Withholds: some arguments if nobody attends, and the kinds of trigger that are of no use.
func (o Options) withholds(unattended []string) func(*tools.Session) []string {
	return func(s *tools.Session) (names []string) {
		for _, kind := range []TriggerKind{OnMessage, OnMail, BeforeMeeting} {
			source, supplied := o.Sources[kind]
			if offered := supplied && source.Offered(s) || kind == OnMessage && s.InWorkspace(); !offered || !s.Run.Attended() {
				names = append(names, string(kind))
			}
		}
		if len(names) == len(nouns) {
			names = append(names, "matching")
		}
		return append(names, tools.Unattended(unattended...)(s)...)
	}
}

// vet refuses a task whose owner may not see its events, or whose readers may not. It is asked again before each run.
func (o Options) vet(ctx context.Context, s *tools.Session, spec Spec) error {
	source, supplied := o.Sources[spec.Trigger.Kind]
	switch {
	case !spec.Triggered():
		return nil
	case spec.Trigger.Kind == OnMessage:
		return vetChannel(ctx, s, spec)
	case !supplied:
		return core.Refusef("This chief cannot start a task on a %s.", nouns[spec.Trigger.Kind])
	case len(outsiders(s.Actor.Person, spec)) > 0:
		return core.Refusef("Only you may see your %ss, so such a task can go only to you, unless you review each result first.", nouns[spec.Trigger.Kind])
	}
	return source.Check(ctx, s)
}

func vetChannel(ctx context.Context, s *tools.Session, spec Spec) error {
	watched := spec.Trigger.Channel
	if !s.InWorkspace() {
		return core.Refusal("chief is not set up for Slack.")
	}
	channel, err := s.Directory.Membership(ctx, s.Actor.Person.ID, watched.Channel)
	if core.IsRefusal(err) {
		return core.Refusef("You and I must both be in %s for me to read its posts for you.", watched.Name)
	} else if err != nil {
		return err
	}
	for _, place := range outsiders(s.Actor.Person, spec) {
		may := false
		if !channel.Private && s.Actor.Surfaces.Of(place).Members {
			may, err = s.Directory.Insiders(ctx, place)
		}
		if err != nil {
			return err
		} else if !may {
			return core.Refusef("Not everyone who reads %s may see the posts of %s. The task can go to you or to that channel, and elsewhere only if you review each result first.",
				s.Actor.Label(place), watched.Name)
		}
	}
	return nil
}

// outsiders are the destinations that get a result unreviewed, and are neither the owner's nor where the events come from.
func outsiders(owner core.Person, spec Spec) []core.Place {
	return slices.DeleteFunc(slices.Clone(spec.Destinations), func(p core.Place) bool {
		return spec.Review || p.Person == owner.ID || p.Room() != "" && p.Room() == spec.Trigger.Channel.Room()
	})
}

// inThreads reports whether a destination is the channel that the task listens to, where it answers in each post's thread.
func (s Spec) inThreads(place core.Place) bool {
	return s.Trigger.Kind == OnMessage && place.Key() == s.Trigger.Channel.Key()
}
