package web

import (
	"strings"
	"time"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools/document"
)

const (
	agendaDays = 7
	// agendaGap keeps a task that fires every minute from filling the agenda with ten thousand times.
	agendaGap = 30 * time.Minute
)

// Run is one firing of a task.
type Run struct {
	ID            int64     `json:"id"`
	DueAt         time.Time `json:"due_at"`
	StartedAt     time.Time `json:"started_at,omitzero" required:"false"`
	EndedAt       time.Time `json:"ended_at,omitzero" required:"false"`
	Outcome       string    `json:"outcome" example:"delivered"`
	Reason        string    `json:"reason,omitempty" doc:"The cause, where it was not a success."`
	Summary       string    `json:"summary,omitempty" doc:"The gist of its result, as plain text."`
	Manual        bool      `json:"manual"`
	LateSeconds   int       `json:"late_seconds"`
	Missed        int       `json:"missed" doc:"How many earlier times it stands in for."`
	Interruptions int       `json:"interruptions" doc:"How often chief was restarted during it."`
	Tokens        int       `json:"tokens"`
	ModelCalls    int       `json:"model_calls"`
	Steps         []Step    `json:"steps,omitempty"`
}

// Agenda is the week ahead.
type Agenda struct {
	Days  []time.Time   `json:"days" nullable:"false" doc:"The start of today and of the seven days after it, in your zone."`
	Tasks []AgendaEntry `json:"tasks" nullable:"false"`
}

// AgendaEntry is when one task fires.
type AgendaEntry struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Mode    storage.Mode `json:"mode" enum:"remind,run,watch"`
	Times   []time.Time  `json:"times" nullable:"false"`
	Thinned bool         `json:"thinned" doc:"Set if times within half an hour of the one before were left out."`
}

// Spending is a person's use of the model.
type Spending struct {
	DailyBudget int        `json:"daily_budget"`
	Days        []DayUsage `json:"days" nullable:"false" doc:"Up to and including today."`
}

// DayUsage is the tokens of one day in the person's zone.
type DayUsage struct {
	Day           string `json:"day" format:"date"`
	Conversations int    `json:"conversations"`
	Tasks         int    `json:"tasks"`
	ModelCalls    int    `json:"model_calls"`
}

type runsInput struct {
	Named
	Paging
}

type usageInput struct {
	Days int `query:"days" minimum:"1" maximum:"90" default:"14"`
}

func (a api) addRuns() {
	read(a, op("GET /tasks/{id}/runs", "listRuns", "List a task's runs, newest first"), listRuns)
	read(a, op("GET /agenda", "getAgenda", "See when your tasks fire in the week ahead"), getAgenda)
	read(a, op("GET /usage", "getUsage", "See the tokens that you have used, by day"), a.getUsage)
}

func listRuns(r storage.Reader, c caller, in *runsInput) (Page[Run], error) {
	task, err := findTask(r, c.Person, in.ID)
	if err != nil {
		return Page[Run]{}, err
	}
	records, err := scheduler.History(r, task.ID, in.Cursor+in.fetch())
	if err != nil {
		return Page[Run]{}, err
	}
	return pageOf(in.Paging, from(in.Paging, records), func(rec scheduler.Record) (Run, error) {
		run, firing := rec.Run, rec.Run.Firing
		steps, _, err := stepsOf(r, &run)
		return Run{
			ID: run.ID, DueAt: firing.Due, StartedAt: run.StartedAt, EndedAt: run.EndedAt, Outcome: rec.Outcome, Reason: rec.Reason,
			Summary: strings.TrimSpace(document.PlainText(run.Summary)), Manual: firing.Manual, LateSeconds: int(rec.Late.Seconds()), Missed: firing.Missed,
			Interruptions: rec.Interruptions, Tokens: rec.Spent.Tokens, ModelCalls: rec.Spent.Calls, Steps: steps,
		}, err
	})
}

func getAgenda(r storage.Reader, c caller, _ *struct{}) (Agenda, error) {
	agenda := Agenda{Tasks: []AgendaEntry{}}
	for day := range agendaDays + 1 {
		agenda.Days = append(agenda.Days, core.DayStart(r.Now, c.Person, day).In(c.Location()))
	}
	tasks, err := r.Tasks(c.audience(), 0, scheduler.MaxPerPerson)
	for _, task := range tasks {
		if entry := firings(task, r.Now, agenda.Days[agendaDays]); len(entry.Times) > 0 {
			agenda.Tasks = append(agenda.Tasks, entry)
		}
	}
	return agenda, err
}

// firings lists a task's times before end, in end's zone.
func firings(task storage.Task, now, end time.Time) AgendaEntry {
	entry, schedule := AgendaEntry{ID: task.ID, Title: task.Spec.Title, Mode: task.Spec.Mode}, task.Spec.Schedule
	at, ok := task.NextAt, task.State == storage.TaskActive
	if task.State == storage.TaskPaused && task.ResumeAt.After(now) && !at.IsZero() {
		if ok = true; at.Before(task.ResumeAt) && schedule.Recurring() {
			at, ok = schedule.Next(task.ResumeAt.Add(-time.Nanosecond))
		} else if at.Before(task.ResumeAt) {
			at = task.ResumeAt
		}
	}
	for ok && at.Before(end) {
		entry.Times = append(entry.Times, at.In(end.Location()))
		soonest := at.Add(agendaGap)
		if at, ok = schedule.Next(at); ok && at.Before(soonest) {
			entry.Thinned = true
			at, ok = schedule.Next(soonest.Add(-time.Nanosecond))
		}
	}
	return entry
}

func (s *Server) getUsage(r storage.Reader, c caller, in *usageInput) (Spending, error) {
	usage := Spending{DailyBudget: s.Bot().DailyTokens}
	for n := 1 - in.Days; n <= 0; n++ {
		start := core.DayStart(r.Now, c.Person, n)
		spending, err := r.SpendingBetween(c.ID, start, core.DayStart(r.Now, c.Person, n+1))
		if err != nil {
			return usage, err
		}
		day := DayUsage{Day: start.In(c.Location()).Format(time.DateOnly)}
		for _, spent := range spending {
			if day.ModelCalls += spent.Calls; spent.TaskID == "" {
				day.Conversations += spent.Tokens
			} else {
				day.Tasks += spent.Tokens
			}
		}
		usage.Days = append(usage.Days, day)
	}
	return usage, nil
}
