package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"chief/bot/slack"
	"chief/e2e/fakeslack"
)

var withoutChief = fakeslack.Channel{ID: "CWITHOUT", Name: "without", Private: true, BotAbsent: true, Members: []string{ana.ID, ben.ID}}

// shortcutForm chooses a shortcut, and returns the modal that it opens.
func (w *world) shortcutForm(user fakeslack.User, on post, name string) fakeslack.View {
	w.t.Helper()
	w.slack.Shortcut(user.ID, on, name)
	w.must(w.slack.WaitAcked(w.deadline()))
	return w.slack.Modal(user.ID)
}

func TestTheManifestHasTheShortcutsThatFeaturesDeclare(t *testing.T) {
	w := newWorld(t)
	var manifest struct {
		Features struct {
			Shortcuts []struct {
				Name string
				ID   string `json:"callback_id"`
			}
		}
	}
	w.must(json.Unmarshal([]byte(slack.Manifest), &manifest))
	var listed, declared []string
	for _, s := range manifest.Features.Shortcuts {
		listed = append(listed, s.ID+" "+s.Name)
	}
	for _, f := range w.app.Bot.Features {
		for _, a := range f.MessageActions {
			declared = append(declared, a.ID+" "+a.Label)
		}
	}
	slices.Sort(listed)
	slices.Sort(declared)
	equal(t, "shortcuts", strings.Join(listed, ", "), "add_to_todos Add to todos, ask_chief Ask chief, remind_me Remind me")
	equal(t, "actions", strings.Join(declared, ", "), strings.Join(listed, ", "))
}

func TestRemindMeQuotesAndLinksAMessageWhereChiefIsNot(t *testing.T) {
	w := newWorld(t)
	w.slack.AddChannel(withoutChief)
	calls := w.modelCalls()
	asked := w.write(ben, withoutChief.ID, w.write(ben, withoutChief.ID, "", "budget").TS, "can <@UANA> sign by Friday?")
	form := w.shortcutForm(ana, asked, "Remind me")
	has(t, w.slack.Submit(ana.ID, form, map[string]string{"when": "whenever"})["when"], "whenever")
	for range 2 { // A second click on the button sets no second reminder.
		equal(t, "errors", len(w.slack.Submit(ana.ID, form, map[string]string{"when": "tomorrow at 9am"})), 0)
	}
	receipt := w.only(w.news())
	equal(t, "who sees the receipt", receipt.EphemeralTo, ana.ID)
	reminder := w.in(w.slack.DM(ana.ID), w.travel("2027-01-06 08:00"))
	has(t, reminder.Text, "can @Ana sign by Friday?", "Ben", w.slack.Link(asked))
	equal(t, "model calls", calls(), 0)
}

func TestAddToTodosTakesOneClickAndCanBeUndone(t *testing.T) {
	w := newWorld(t)
	alert := w.slack.Alert(diskAlert)
	w.slack.Shortcut(ana.ID, alert, "Add to todos")
	receipt := w.only(w.news())
	equal(t, "who sees the receipt", receipt.EphemeralTo, ana.ID)
	has(t, w.command(ana, "todo").Text, "Monitor: New alert Disk", w.slack.Link(alert))
	w.mention(ben, ops, "what is on the list?")
	lacks(t, w.toldOf(), "Disk")
	w.click(ana, receipt, "Undo")
	has(t, w.command(ana, "todo").Text, "no open todos")
}

func TestAskChiefAnswersInPrivateWithTheThreadAndItsFile(t *testing.T) {
	w := newWorld(t)
	first, _ := w.contractThread(ops)
	w.script(say("Yes."))
	equal(t, "errors", len(w.slack.Submit(ben.ID, w.shortcutForm(ben, first, "Ask chief"), map[string]string{"question": "is a <b> c & d ok?"})), 0)
	posts := w.exactly(2, w.news())
	has(t, posts[0].Text, w.slack.Link(first), "is a <b> c & d ok?")
	has(t, posts[1].Text, "Yes.")
	equal(t, "where", posts[0].Channel+posts[1].Channel, strings.Repeat(w.slack.DM(ben.ID), 2))
	has(t, w.toldOf(), "the draft is here", "legal said yes", "clause nine", "is a <b> c & d ok?")
}

func TestAskChiefSaysThatALongMessageWasCutWhereItCannotReadTheRest(t *testing.T) {
	w := newWorld(t)
	w.slack.AddChannel(withoutChief)
	long := "Beginning " + strings.Repeat("é &amp; ", 2000) + "end."
	w.slack.Submit(ana.ID, w.shortcutForm(ana, w.write(ben, withoutChief.ID, "", long), "Ask chief"), nil)
	w.news()
	has(t, w.toldOf(), "Beginning é & é", "(cut short)", "Sum this up")
}

func TestAGuestsShortcutDoesNothingAndSaysSo(t *testing.T) {
	w := newWorld(t)
	m := w.write(guest, ops.ID, "", "mine")
	w.slack.Shortcut(guest.ID, m, "Add to todos")
	w.await("the refusal", func() bool { return len(w.with("Nothing was done.")) == 1 })
	equal(t, "errors", len(w.slack.Submit(guest.ID, w.shortcutForm(guest, m, "Ask chief"), nil)), 1)
	equal(t, "who sees the one post", w.only(w.news()).EphemeralTo, guest.ID)
}
