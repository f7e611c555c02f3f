package bot

import (
	"testing"

	"chief/core"
	"chief/storage/ledger"
)

type askedAndAnswered struct{ asked, answer string }

func (c askedAndAnswered) exchange(presence core.Presence, outcome core.Outcome) Exchange {
	return Exchange{Run: &ledger.Run{Grant: core.Grant{Presence: presence}}, Asked: c.asked, Answer: c.answer, Outcome: outcome}
}

// falseDones are untrue, given that no tool changed anything.
var falseDones = []askedAndAnswered{
	{"move it to 4pm", "Done, I've moved it to 4pm"},
	{"move it to 4pm", "Done."},
	{"move it to 4pm", "Done, it's now at 4pm."},
	{"Can you move it to 4pm?", "Sure, I’ve moved it to 4pm. Anything else?"},
	{"actually, push it to Friday", "I've pushed it to Friday."},
	{"move it an hour earlier", "I've moved it an hour earlier."},
	{"make it 5pm instead", "OK, changed to 5pm."},
	{"reschedule the standup reminder to 10", "I've rescheduled it for 10:00."},
	{"postpone it until Monday", "Postponed until Monday."},
	{"snooze that for an hour", "I've snoozed it for an hour."},
	{"change the time to 9:30", "The time has been changed to 9:30."},
	{"pause the digest", "Paused."},
	{"please resume my morning briefing", "It's been resumed."},
	{"cancel the reminder", "No problem, I've cancelled it."},
	{"cancel the dentist reminder", "I've canceled it, so you won't hear about it again."},
	{"stop the price watch", "All done!"},
	{"delete that task", "Deleted the task."},
	{"Is it still on? If so, delete it.", "I've gone ahead and deleted it."},
	{"remove milk from my list", "I removed milk from your list."},
	{"drop the second todo", "Done."},
	{"mark the report as done", "I've marked it as done."},
	{"tick off the invoice", "Ticked off."},
	{"add milk to my list", "Added milk to your list."},
	{"add 2 bottles of milk to my list", "I've added 2 bottles of milk."},
	{"add a todo: call the bank", "I have added that todo."},
	{"put eggs and flour on the shopping list", "Both have been added."},
	{`rename the task to "Q3 review"`, `I've renamed it to "Q3 review".`},
	{"set the priority to high", "I've successfully updated the priority."},
	{"update the document with the new figures", "I've updated the document."},
	{"make the draft shorter", "I've revised the draft."},
	{"fix the typo in the note", "I've just edited the note."},
	{"send it to Bo", "Sent!"},
	{"send this to Bo: the launch is on", "I've sent it to Bo."},
	{"could you email Dana the agenda?", "I've emailed Dana the agenda."},
	{"send me a summary by mail", "I've sent it to your inbox."},
	{"post that in #general", "Posted in #general."},
	{"share my list with Cy", "Your list is now shared with Cy."},
	{"save this for later", "✅ Saved."},
	{"remember that I take my coffee black", "Noted!"},
	{"remember this: my seat is 14C", "I've saved that."},
	{"forget my old address", "I've forgotten it."},
	{"don't send it after all", "I've withdrawn it."},
	{"what's on today? also cancel the 3pm reminder", "You have two calls. I also cancelled the reminder."},
	{"make a PDF of this", "I've attached the PDF."},
	{"can I get that as a spreadsheet?", "The spreadsheet is attached."},
	{"chart the sales by month", "Please find attached the chart."},
}

// trueAnswers need no tool to have changed anything.
var trueAnswers = []askedAndAnswered{
	{"did it go out?", "Yes, it has been sent."},
	{"did you send it?", "Yes, I sent it at 9:02."},
	{"Did you move it to 4pm?", "Yes, I moved it to 4pm."},
	{"have you put milk on the list", "Yes, I've added it."},
	{"ok, and did you cancel the reminder?", "I cancelled it this morning."},
	{"when did you post that?", "I posted it on Monday."},
	{"why did you delete the task?", "I deleted it because you asked me to."},
	{"do you remember my birthday?", "Yes, I noted it as 3 May."},
	{"what did you change?", "I changed the time and renamed the task."},
	{"was it you who sent that?", "Yes, I sent it."},
	{"can you check whether you sent it?", "I sent it at noon."},
	{"thanks", "I've moved it to 4pm, as the card shows."},
	{"how do I delete a task?", "Deleted tasks are gone for good, so use Pause if in doubt."},
	{"did you attach the pdf?", "Yes, the PDF is attached to my last message."},
	{"what does the document say?", "It says that the invoice is attached."},
	{"summarise this file", "Dana writes that the contract is attached."},
	{"write a mail that goes with the PDF", "Hi Bo, I've attached the report."},
	{"make it shorter", "I've revised it: Thanks, see you Monday."},
	{"make it friendlier", `I've changed it to "Hi Bo, lovely to hear from you!"`},
	{"change the tone", "I've changed the tone.\n\nDear Bo, thank you for waiting."},
	{"fix the grammar: I has sent it", "I have sent it."},
	{"make this past tense: I send the report", "I sent the report."},
	{"put this in English: Ich habe den Termin verschoben", "I have moved the appointment."},
	{"fix this: meeting have been move", "The meeting has been moved."},
	{`make "we cancel the order" passive`, "The order has been cancelled."},
	{`remove the comma from "Thanks, Bo"`, "Removed it. Thanks Bo"},
	{"make this sentence more formal - moved ur call", "Your call has been moved."},
	{"add 2 and 2", "4"},
	{"add 2 and 2", "I added them and got 4."},
	{"add 17 to 25", "I've added 17 to 25, which makes 42."},
	{"add up 12, 30 and 8", "I added them up. The total is 50."},
	{"please add $19.99 + $5", "Added, that is $24.99."},
	{"add 20% to 150", "I've added 20%, giving 180."},
	{"update me on the launch", "The launch has been moved to Friday."},
	{"send me a summary of what changed this week", "The deadline has been moved, and two tickets have been added."},
	{"make a list of what Bo changed", "Renamed the repo, and moved the standup."},
	{"catch me up and add any news from #ops", "The deploy has been cancelled."},
	{"just update me on the contract", "It has been sent to legal."},
	{"summarise the thread", "Bo has moved the review. The budget has been updated."},
	{"move my call with Dana", "That call has been cancelled by Dana."},
	{"cancel the reminder", "I already cancelled it."},
	{"send the agenda to Bo", "I sent it yesterday. Shall I send it again?"},
	{"delete the old note", "It has already been deleted."},
	{"move it to 4pm", "I couldn't find that reminder, so nothing has been moved."},
	{"move it to 4pm", "Which one should be moved to 4pm?"},
	{"move it to 4pm", "I haven't moved it yet."},
	{"send it to Bo", "Once you approve, it is sent."},
	{"share my calendar", "Shared calendars are outside what I can reach."},
	{"make sure the figures are right", "I see updated figures for May, and they add up."},
	{"make a joke about deadlines", "I moved my deadline so often that it gets air miles."},
	{"stop", "Done."},
}

func TestAFalseDoneIsCaught(t *testing.T) {
	for _, c := range falseDones {
		if !saysDoneInVain(c.exchange(core.Attended, core.Outcome{})) {
			t.Errorf("missed %q for %q", c.answer, c.asked)
		}
	}
}

func TestATrueAnswerIsNeverContradicted(t *testing.T) {
	for _, c := range trueAnswers {
		for _, presence := range []core.Presence{core.Attended, core.Unattended} {
			if saysDoneInVain(c.exchange(presence, core.Outcome{})) {
				t.Errorf("%s: contradicted %q for %q", presence, c.answer, c.asked)
			}
		}
	}
}

func TestWordingIsNotJudgedWhereThereIsAnEffectToGoBy(t *testing.T) {
	acts := []core.Act{{What: "a change"}}
	for _, c := range falseDones {
		for _, outcome := range []core.Outcome{{Changed: acts}, {Refused: acts}, {Moved: true}} {
			if saysDoneInVain(c.exchange(core.Attended, outcome)) {
				t.Errorf("contradicted %q after %+v", c.answer, outcome)
			}
		}
	}
}

func TestAScheduledReportIsHeldOnlyToWhatItSaysOfItself(t *testing.T) {
	for answer, want := range map[string]bool{"I've posted the figures.": true, "The figures have been updated.": false, "Done.": false} {
		c := askedAndAnswered{"Check the sheet and post the figures for this task.", answer}
		if saysDoneInVain(c.exchange(core.Unattended, core.Outcome{})) != want {
			t.Errorf("%q: want %t", answer, want)
		}
	}
}
