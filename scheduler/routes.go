package scheduler

import (
	"cmp"
	"context"
	"strings"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// TaskView is something that chief will do later, once, on a schedule or on events.
type TaskView struct {
	ID           string       `json:"id"`
	Title        string       `json:"title"`
	Instructions string       `json:"instructions"`
	Mode         Mode         `json:"mode" enum:"remind,run,watch,brief"`
	State        State        `json:"state" enum:"pending,active,paused,finished" doc:"A pending task has yet to be approved."`
	Schedule     string       `json:"schedule" example:"every weekday at 08:30 (Europe/Berlin)"`
	Recurring    bool         `json:"recurring"`
	Trigger      TriggerKind  `json:"trigger,omitempty" enum:"on_message,on_mail,before_meeting" doc:"Set if events start it, in place of times."`
	Matching     string       `json:"matching,omitempty" doc:"The words or the /pattern/ that an event must have."`
	NextAt       time.Time    `json:"next_at,omitzero" required:"false" doc:"Only an active task without a trigger has one."`
	Standing     string       `json:"standing" doc:"What it will do next, or why it will not, in words."`
	Destinations []string     `json:"destinations" nullable:"false"`
	Review       bool         `json:"review" doc:"Whether each result waits for your approval before others get it."`
	Unless       string       `json:"unless,omitempty" doc:"The reply that would leave it out, in words."`
	CreatedAt    time.Time    `json:"created_at"`
	Caution      string       `json:"caution,omitempty" doc:"Set if it would use up its daily tokens."`
	Held         bool         `json:"held,omitempty" doc:"Set after an edit that waits for your approval. Until then the task goes on as it was."`
	Undo         *core.Button `json:"undo,omitempty" doc:"After a skip: send this to /clicks to take it back."`
}

func taskOf(actor core.Actor, t Task) TaskView {
	actor.Here = core.Place{} // A place is named the same in every chat.
	task := TaskView{
		ID: t.ID, Title: t.Spec.Title, Instructions: t.Spec.Instructions, Mode: t.Spec.Mode, State: t.State,
		Schedule: rule(t), Recurring: t.Spec.Schedule.Recurring(), Standing: standing(actor, t, 3),
		NextAt: t.nextRun().In(actor.Person.Location()), Destinations: []string{}, Review: t.Spec.Review, CreatedAt: t.CreatedAt,
		Trigger: t.Spec.Trigger.Kind, Matching: t.Spec.Trigger.Matching, Caution: t.Spec.Caution, Unless: words.Lines(t.Spec.Unless.lines()...),
	}
	for _, place := range t.Spec.Destinations {
		task.Destinations = append(task.Destinations, label(actor, t.Spec, place))
	}
	return task
}

// NewTask is a task that reaches only its owner. One for other people is made by asking chief.
type NewTask struct {
	Title         string `json:"title,omitempty" maxLength:"120" doc:"By default the start of the instructions."`
	Instructions  string `json:"instructions" minLength:"1" maxLength:"8000"`
	When          string `json:"when,omitempty" maxLength:"300" doc:"In everyday English, in your zone unless it names one. Give this or one kind of event."`
	OnMessage     string `json:"on_message,omitempty" maxLength:"100" doc:"Start on the posts of the channel with this id."`
	OnMail        bool   `json:"on_mail,omitempty" doc:"Start on each new mail in your mailbox."`
	BeforeMeeting string `json:"before_meeting,omitempty" maxLength:"20" doc:"Start this long before each meeting, such as 15m."`
	Matching      string `json:"matching,omitempty" maxLength:"200" doc:"The words or the /pattern/ that an event must have."`
	Mode          Mode   `json:"mode,omitempty" enum:"remind,run,watch,brief" default:"remind" doc:"Post the words, carry them out, or carry them out and speak only of news. brief sends your briefing instead."`
	DeliverTo     string `json:"deliver_to,omitempty" enum:"inbox,email,slack" default:"inbox"`
}

// Times is a schedule in words.
type Times struct {
	Schedule string `json:"schedule"`
	Standing string `json:"standing" doc:"Its next three times, and your zone."`
}

type timesInput struct {
	When string `query:"when" required:"true" maxLength:"300" example:"every weekday at 3pm"`
	Task string `query:"task" pattern:"^[a-z0-9]{0,32}$" patternDescription:"an id" doc:"The task that it would be an edit of."`
}

type tasksInput struct {
	api.Paging
	Finished bool `query:"finished" doc:"List the finished tasks instead."`
}

type taskEditInput struct {
	api.Named
	Body TaskEdit
}

type pauseInput struct {
	api.Named
	Until string `query:"until" maxLength:"300" doc:"A date, or everyday English. By default until it is resumed."`
}

func (o Options) addRoutes(a api.API, b *bot.Bot) {
	api.Read(a, api.Op("GET /tasks", "listTasks", "List your tasks, the soonest first"), listRoute)
	create := api.WithExample(api.Created(api.Op("POST /tasks", "createTask", "Make a task")), NewTask{Instructions: "Stretch", When: "every weekday at 3pm"})
	api.Handle(a, create, func(ctx context.Context, c api.Caller, in *struct{ Body NewTask }) (*api.Response[TaskView], error) {
		spec, err := o.outlineOf(ctx, b, c.Actor, in.Body)
		if err != nil {
			return nil, err
		}
		return api.Commit(ctx, a, c, create, in, func(tx *storage.Tx, actor core.Actor, _ *struct{ Body NewTask }) (TaskView, error) {
			task, err := o.create(tx, actor, in.Body, spec)
			return taskOf(actor, task), err
		})
	})
	api.Read(a, api.Op("GET /tasks/{id}", "getTask", "Get a task"), func(r storage.Reader, c api.Caller, in *api.Named) (TaskView, error) {
		task, err := taskByID(r, c.Person, in.ID)
		return taskOf(c.Actor, task), err
	})
	api.Change(a, api.WithExample(api.Op("PATCH /tasks/{id}", "editTask", "Edit a task"), TaskEdit{When: "every Monday at 9am"}), o.editRoute)
	api.Change(a, api.Op("DELETE /tasks/{id}", "deleteTask", "Delete a task"), func(tx *storage.Tx, actor core.Actor, in *api.Named) (api.Deleted, error) {
		if _, err := byID(Delete)(tx, actor, in); err != nil {
			return api.Deleted{}, err
		}
		return api.Undoable(tx, actor)
	})
	api.Change(a, api.Op("POST /tasks/{id}/pause", "pauseTask", "Pause a task"), pauseRoute)
	api.Change(a, api.Op("POST /tasks/{id}/resume", "resumeTask", "Resume a task"), byID(Resume))
	api.Change(a, api.Op("POST /tasks/{id}/skip", "skipTask", "Leave out a task's next time"), skipRoute)
	api.Change(a, api.Op("POST /tasks/{id}/run", "runTask", "Run a task now"), byID(runNow))
	api.Read(a, api.Op("GET /times", "previewTimes", "See what a task's when would mean, without saving it"), timesRoute)
	addSnooze(a)
	a.Followers[Subject] = followReceipt
}

// taskByID goes by id alone. The scheduler would also take part of a title, which a program never means.
func taskByID(r storage.Reader, person core.Person, id string) (Task, error) {
	task, err := ownTask(r, core.Audience{Person: person.ID}, id)
	if err == nil && task.ID != id {
		err = storage.ErrNotFound
	}
	return task, api.OrMissing(err, "task")
}

func byID(do taskChange) func(*storage.Tx, core.Actor, *api.Named) (TaskView, error) {
	return func(tx *storage.Tx, actor core.Actor, in *api.Named) (TaskView, error) {
		task, err := taskByID(tx.Reader, actor.Person, in.ID)
		if err == nil {
			task, err = do(tx, actor, task.ID)
		}
		return taskOf(actor, task), err
	}
}

func listRoute(r storage.Reader, c api.Caller, in *tasksInput) (_ api.Page[TaskView], err error) {
	var tasks []Task
	if in.Finished {
		tasks, err = finishedTasks(r, c.Person.ID, in.Cursor, in.Fetch())
	} else {
		tasks, err = List(r, c.Audience(), in.Cursor, in.Fetch())
	}
	if err != nil {
		return api.Page[TaskView]{}, err
	}
	return api.PageOf(in.Paging, tasks, api.Surely(func(t Task) TaskView { return taskOf(c.Actor, t) }))
}

// outlineOf looks up a new task's destination and trigger.
func (o Options) outlineOf(ctx context.Context, b *bot.Bot, actor core.Actor, in NewTask) (Spec, error) {
	to, err := namedDestination(b, actor, in.DeliverTo)
	spec := Spec{Mode: cmp.Or(in.Mode, Remind), Destinations: []core.Place{to}}
	events := arrangement{OnMessage: in.OnMessage, OnMail: in.OnMail, BeforeMeeting: in.BeforeMeeting}
	switch kinds := len(events.forms()); {
	case spec.Mode.usesModel() && b.Model == nil:
		return spec, api.Invalid("body.mode", "Without a model, a task can only be a reminder. Set GEMINI_API_KEY to turn on the rest.")
	case err != nil:
		return spec, api.Invalid("body.deliver_to", err.Error())
	case in.When != "" && kinds == 0 && in.Matching == "":
		return spec, nil
	case in.When == "" && kinds == 0:
		return spec, api.Invalid("body.when", "“when” cannot be empty. Say when, or give one of on_message, on_mail and before_meeting.")
	case in.When != "" || kinds != 1:
		return spec, api.Invalid("body.when", "Give either when, or one of on_message, on_mail and before_meeting with any matching.")
	}
	s := b.Tools.Open(b.Store.Read(ctx), &ledger.Run{Person: actor.Person.ID, Place: actor.Home(), Grant: core.Attending(actor.Home())}, actor.Person)
	if spec.Trigger, err = events.trigger(ctx, s); err != nil {
		return spec, err
	}
	spec.Trigger.match(in.Matching)
	return spec, o.vet(ctx, s, spec)
}

// create makes a new task of its outline.
func (o Options) create(tx *storage.Tx, actor core.Actor, in NewTask, spec Spec) (Task, error) {
	title := strings.TrimSpace(in.Title)
	spec.Title, spec.Named = cmp.Or(title, in.Instructions), title != ""
	if rewrite(&spec, in.Instructions); !spec.Triggered() {
		if err := cmp.Or(spec.reword(in.When, actor, tx.Now), o.weigh(tx.Reader, "", &spec)); err != nil {
			return Task{}, err
		}
	}
	return Create(tx, actor, spec)
}

func namedDestination(b *bot.Bot, actor core.Actor, name string) (core.Place, error) {
	switch {
	case name == "email":
		return b.Tools.OwnMailbox(actor.Person)
	case name != core.Slack:
		return actor.Home(), nil
	case actor.Person.Surface == core.Slack:
		return actor.Person.Home(), nil
	}
	return core.Place{}, core.Refusal("The local owner has no Slack account.")
}

func (o Options) editRoute(tx *storage.Tx, actor core.Actor, in *taskEditInput) (TaskView, error) {
	held := false
	task, err := byID(func(tx *storage.Tx, actor core.Actor, id string) (task Task, err error) {
		task, held, err = o.applyForm(tx, actor, id, in.Body)
		return task, err
	})(tx, actor, &in.Named)
	task.Held = held
	return task, err
}

func pauseRoute(tx *storage.Tx, actor core.Actor, in *pauseInput) (TaskView, error) {
	until, err := pauseEnd(actor, tx.Now, in.Until)
	if err != nil {
		return TaskView{}, api.Invalid("query.until", words.Sentence(err.Error()))
	}
	return byID(pauseTill(until))(tx, actor, &in.Named)
}

func skipRoute(tx *storage.Tx, actor core.Actor, in *api.Named) (TaskView, error) {
	task, err := byID(skip)(tx, actor, in)
	if err != nil {
		return task, err
	}
	way, err := api.Undoable(tx, actor)
	task.Undo = way.Undo
	return task, err
}

func timesRoute(r storage.Reader, c api.Caller, in *timesInput) (_ Times, err error) {
	var task Task
	if in.Task != "" {
		if task, err = taskByID(r, c.Person, in.Task); err != nil {
			return Times{}, err
		}
	}
	if err := task.Spec.reword(in.When, c.Actor, r.Now); err != nil {
		return Times{}, api.Invalid("query.when", err.Error())
	}
	task.State, task.NextAt = Active, first(task.Spec, r.Now)
	return Times{rule(task), standing(c.Actor, task, 3)}, nil
}
