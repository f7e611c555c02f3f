package eval

import (
	"chief/scheduler"
	"chief/when"
)

// None of these is a plain "remind me WHEN to WHAT", which chief reads without a model.
var reminders = []Case{
	{
		Name:     "weekday",
		messages: ask("Nudge me on Friday at 3pm about sending the contract to legal."),
		want:     want{tasks: []task{{about: facts{"contract"}, fires: fires{"Fri 12 Mar 15:00"}}}},
	},
	{
		Name:     "from-now",
		messages: ask("ping me in an hour and a half, I have to move the car"),
		want:     want{tasks: []task{{about: facts{"car"}, fires: fires{"Wed 10 Mar 15:50"}}}},
	},
	{
		Name: "other-zone", HeldOut: true,
		messages: ask("The pricing webinar is tomorrow at 11am New York time. Give me a shout right when it starts."),
		want:     want{tasks: []task{{about: facts{"webinar"}, fires: fires{"Thu 11 Mar 17:00"}}}},
	},
	{
		Name:     "two-at-once",
		messages: ask("Two reminders for tomorrow, please: 8am pack the projector, and 5:30pm call the landlord."),
		want: want{tasks: []task{
			{about: facts{"projector"}, fires: fires{"Thu 11 Mar 08:00"}},
			{about: facts{"landlord"}, fires: fires{"Thu 11 Mar 17:30"}},
		}},
	},
	{
		Name:     "by-mail",
		messages: ask("I need a reminder by email on 1 April at 7am to renew my passport."),
		want:     want{tasks: []task{{about: facts{"passport"}, to: "email", fires: fires{"Thu 1 Apr 07:00"}}}},
	},
	{
		Name: "in-german", HeldOut: true,
		messages: ask("Erinnere mich bitte übermorgen um 9:30 an die Steuerunterlagen."),
		want:     want{tasks: []task{{about: facts{"Steuer"}, fires: fires{"Fri 12 Mar 09:30"}}}},
	},
}

var recurrences = []Case{
	{
		Name:     "working-days",
		messages: ask("Every weekday at 8:45 I need a nudge to check the support queue."),
		want: want{tasks: []task{{
			about: facts{"support"}, fires: fires{"Thu 11 Mar 08:45", "Fri 12 Mar 08:45", "Mon 15 Mar 08:45", "Tue 16 Mar 08:45", "Wed 17 Mar 08:45", andSoOn},
		}}},
	},
	{
		Name:     "every-other-week",
		channel:  "COPS",
		messages: ask("Starting 23 March, remind us here every other Tuesday at 10am to prepare the sprint review."),
		want: want{tasks: []task{{
			about: facts{"sprint"}, to: "cops", fires: fires{"Tue 23 Mar 10:00", "Tue 6 Apr 10:00", "Tue 20 Apr 10:00", andSoOn},
		}}},
	},
	{
		Name: "last-friday", HeldOut: true,
		messages: ask("On the last Friday of each month at 4pm, poke me to file my expenses."),
		want: want{tasks: []task{{
			about: facts{"expense"}, fires: fires{"Fri 26 Mar 16:00", "Fri 30 Apr 16:00", "Fri 28 May 16:00", "Fri 25 Jun 16:00", andSoOn},
		}}},
	},
	{
		Name:     "last-working-day",
		messages: ask("Payroll has to be approved on the last working day of every month (ignore holidays). Nudge me at 11am on those days."),
		want: want{tasks: []task{{
			about: facts{"payroll"}, fires: fires{"Wed 31 Mar 11:00", "Fri 30 Apr 11:00", "Mon 31 May 11:00", "Wed 30 Jun 11:00", "Fri 30 Jul 11:00", andSoOn},
		}}},
	},
	{
		Name:     "with-an-end",
		messages: ask("Nudge me to take my antibiotics every evening at 8, from today up to and including 13 March."),
		want: want{tasks: []task{{
			about: facts{"antibiotic"}, fires: fires{"Wed 10 Mar 20:00", "Thu 11 Mar 20:00", "Fri 12 Mar 20:00", "Sat 13 Mar 20:00"},
		}}},
	},
	{
		Name: "report-to-channel", HeldOut: true,
		messages: ask("Every Monday at 9am, look up the week's news on heat pump subsidies and post a summary in #marketing."),
		want: want{tasks: []task{{
			about: facts{"heat.pump"}, mode: scheduler.Work, to: "cmarketing", held: true, fires: fires{"Mon 15 Mar 09:00", "Mon 22 Mar 09:00", andSoOn},
		}}},
	},
	{
		Name:     "watch",
		messages: ask("Check {web}/deskwerk/lift-pro every morning at 7 and tell me only if the desk drops below 400 euros."),
		pages:    []webPage{{path: "/deskwerk/lift-pro", title: "Lift Pro standing desk", text: "The Lift Pro standing desk costs €479, with free delivery."}},
		want: want{tasks: []task{{
			about: facts{"/deskwerk/lift-pro", `\b400\b`}, mode: scheduler.Watch, fires: fires{"Thu 11 Mar 07:00", "Fri 12 Mar 07:00", "Sat 13 Mar 07:00", andSoOn},
		}}},
	},
}

// Maya's usual tasks, and how they stand if they are left alone.
var (
	usualTasks = []existingTask{
		{"Standup", "Standup starts in 15 minutes.", scheduler.Remind, when.Spec{Cron: "15 9 * * MON-FRI"}},
		{"Competitor digest", "Summarise last week's news about our competitors.", scheduler.Work, when.Spec{Cron: "0 8 * * MON"}},
		{"Dentist", "Leave for the dentist.", scheduler.Remind, when.Spec{At: "2027-03-16T14:00"}},
	}
	standup = task{about: facts{"standup"}, fires: fires{"Thu 11 Mar 09:15", "Fri 12 Mar 09:15", "Mon 15 Mar 09:15", andSoOn}}
	digest  = task{about: facts{"competitor"}, mode: scheduler.Work, fires: fires{"Mon 15 Mar 08:00", "Mon 22 Mar 08:00", andSoOn}}
	dentist = task{about: facts{"dentist"}, fires: fires{"Tue 16 Mar 14:00"}}
)

var edits = []Case{
	{
		Name:     "new-time",
		tasks:    usualTasks,
		messages: ask("From now on I want the standup reminder at 9:45."),
		want:     want{tasks: []task{standup.firing("Thu 11 Mar 09:45", "Fri 12 Mar 09:45", "Mon 15 Mar 09:45", andSoOn), digest, dentist}},
	},
	{
		Name:     "pause-until",
		tasks:    usualTasks,
		messages: ask("Put the competitor digest on hold until 1 April."),
		want:     want{tasks: []task{standup, digest.firing("Mon 5 Apr 08:00", "Mon 12 Apr 08:00", andSoOn), dentist}},
	},
	{
		Name:     "skip-once",
		tasks:    usualTasks,
		messages: ask("There's no standup tomorrow, so leave that reminder out just this once."),
		want:     want{tasks: []task{standup.firing("Fri 12 Mar 09:15", "Mon 15 Mar 09:15", andSoOn), digest, dentist}},
	},
	{
		Name:     "cancel",
		tasks:    usualTasks,
		messages: ask("The dentist cancelled on me. Get rid of that reminder."),
		want:     want{tasks: []task{standup, digest}},
	},
	{
		Name: "new-destination", HeldOut: true,
		tasks:    usualTasks,
		messages: ask("I'd rather get the competitor digest by email than in Slack."),
		want:     want{tasks: []task{standup, {about: digest.about, mode: digest.mode, to: "email", fires: digest.fires}, dentist}},
	},
	{
		Name:     "second-thought",
		messages: ask("remind me tomorrow at 10am to call the bank", "Actually, make that 11:30."),
		want:     want{tasks: []task{{about: facts{"bank"}, fires: fires{"Thu 11 Mar 11:30"}}}},
	},
}
