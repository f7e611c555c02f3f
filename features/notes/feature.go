package notes

import (
	"context"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/knowledge"
	"chief/words"
)

// Library is what recall searches besides the person's own things. Knowledge is nil without a folder of the team's.
type Library struct{ Knowledge *knowledge.Index }

// Feature returns the feature.
func Feature(l Library) bot.Feature {
	return bot.Feature{
		Name: "notes",
		Tools: []tools.Spec{
			{ // With nobody attending, nobody would see what a page had talked it into.
				Name: "remember", Doing: "Taking a note", Needs: core.Attendance, Inside: true, Bind: tools.Typed(remember),
				Act: tools.Does(core.Act{What: "a note", Denial: "**No note was saved or changed.**"}),
			},
			{ // A copy in history would outlive what is forgotten, deleted or erased.
				Name: "recall", Doing: "Recalling", Needs: core.AnyGrant, ReadOnly: true, Fleeting: true, State: notesSnapshot, Bind: tools.Typed(l.recall),
			},
		},
		Commands: []bot.Command{
			{Name: "notes", Help: "/chief notes: what I remember about you; /chief forget ID", Do: notesCommand},
			{Name: "forget", Do: forgetCommand},
		},
		Actions: []bot.Action{{Verb: core.Undo, On: subject, OnCard: undo}},
		Tables:  []storage.Table{indexTable, {Name: "notes", Scoped: true, Theirs: storage.Owned}},
	}
}

const notesInState = 30

type rememberInput struct {
	Text   string `json:"text,omitempty"`
	Forget string `json:"forget,omitempty"`
}

func remember(_ context.Context, s *tools.Session, in rememberInput) (tools.Commit, error) {
	return func(tx *storage.Tx) (any, error) {
		if in.Forget != "" {
			if err := forget(tx, s.Actor, in.Forget); err != nil || in.Text == "" {
				return "forgotten", err
			}
		}
		note, err := add(tx, s.Actor, in.Text)
		return "noted as " + note.ID, err
	}, nil
}

func notesSnapshot(s *tools.Session, r storage.Reader) (string, error) {
	all, err := List(r, s.Actor.Audience())
	if err != nil {
		return "", err
	}
	shown := all[:min(len(all), notesInState)]
	return s.Prompts.Render("notes", struct {
		Notes []Note
		More  int
	}{shown, len(all) - len(shown)})
}

func notesCommand(o bot.Request, _ string) (string, error) {
	all, err := List(o.Tx.Reader, o.Actor.Audience())
	if err != nil || len(all) == 0 {
		return "I have no notes about you. Tell me something to remember, such as “I prefer bullet points”.", err
	}
	lines := []string{"I have " + words.Count(len(all), "note") + " from you. Drop one with /chief forget ID."}
	for _, note := range all {
		line := note.ID + " · " + note.Text
		if note.Room != "" {
			line += " · known in the channel where you said it"
		}
		lines = append(lines, words.Bullets(line))
	}
	return words.Lines(lines...), nil
}

func forgetCommand(o bot.Request, id string) (string, error) { return "", forget(o.Tx, o.Actor, id) }
