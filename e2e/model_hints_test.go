package e2e

import "testing"

func TestForATimeInThePastTheHintAndThePromptBothSayToAsk(t *testing.T) {
	w := newWorld(t)
	_, id := w.schedule(ana, `{"title": "T", "instructions": "i", "mode": "remind", "in": "2h"}`)
	for _, c := range [][2]string{
		{"schedule_task", `{"title": "T", "instructions": "i", "mode": "remind", "at": "2027-01-05T09:00"}`},
		{"schedule_task", `{"title": "T", "instructions": "i", "mode": "remind", "cron": "0 9 * * *", "until": "2027-01-01"}`},
		{"manage_task", `{"action": "edit", "id": "` + id + `", "at": "2027-01-04T09:00"}`},
	} {
		_, result := w.use(ana, c[0], "%s", c[1])
		has(t, result.Error, "in the past", "ask the person")
		lacks(t, result.Error, "give a later")
	}
	has(t, string(w.lastRequest().Raw), "If the time named is past, ask.")
}

func TestAMessageToANameSendsTheModelToFind(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"Ben", "@ben", "#ops", "CARL", "WENDY", "GENERAL"} {
		_, result := w.use(ana, "send_slack", `{"to": %q, "markdown": "Hello"}`, name)
		has(t, result.Error, "Call find")
		lacks(t, result.Error, "mention")
	}
}

func TestTheModelLearnsWhenAHeldOrPausedTaskWouldFireAndWhatEachTaskDoes(t *testing.T) {
	w := newWorld(t)
	_, held := w.use(ana, "schedule_task", `{"title": "Standup", "instructions": "Post the agenda", "mode": "run", "cron": "0 9 * * MON", "deliver_to": ["COPS"]}`)
	has(t, held.Output, "waiting for the person's approval", "Once approved, it is due Mon 11 Jan", "09:00")

	_, id := w.schedule(ana, `{"title": "Pills", "instructions": "Take the blue one", "mode": "remind", "cron": "0 8 * * *"}`)
	_, paused := w.use(ana, "manage_task", `{"action": "pause", "id": %q}`, id)
	has(t, paused.Output, "Once resumed, it is due Wed 6 Jan")
	_, paused = w.use(ana, "manage_task", `{"action": "pause", "id": %q, "until": "2027-01-20"}`, id)
	has(t, paused.Output, "Once resumed, it is due Wed 20 Jan")

	_, listed := w.use(ana, "manage_task", `{"action": "list"}`)
	has(t, listed.Output, "mode run", "Goes to #ops", "Post the agenda", "Mon 11 Jan", "mode remind", "Goes to your DM", "Take the blue one")

	_, change := w.use(ana, "manage_task", `{"action": "edit", "id": %q, "cron": "30 7 * * FRI", "deliver_to": ["COPS"]}`, id)
	has(t, change.Output, "the change is not in effect", "Fri 22 Jan", "07:30", "#ops")
}
