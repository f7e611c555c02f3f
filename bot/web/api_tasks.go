package web

import (
	"cmp"
	"strconv"
	"time"

	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// Task is something that chief will do later, once or on a schedule.
type Task struct {
	ID           string            `json:"id"`
	Title        string            `json:"title"`
	Instructions string            `json:"instructions"`
	Mode         storage.Mode      `json:"mode" enum:"remind,run,watch"`
	State        storage.TaskState `json:"state" enum:"pending,active,paused,finished" doc:"A pending task has yet to be approved."`
	Schedule     string            `json:"schedule" example:"every weekday at 08:30 (Europe/Berlin)"`
	Recurring    bool              `json:"recurring"`
	NextAt       time.Time         `json:"next_at,omitzero" required:"false" doc:"Only an active task has one."`
	Standing     string            `json:"standing" doc:"What it will do next, or why it will not, in words."`
	Destinations []string          `json:"destinations" nullable:"false"`
	Review       bool              `json:"review" doc:"Whether each result waits for your approval before others get it."`
	CreatedAt    time.Time         `json:"created_at"`
	Held         bool              `json:"held,omitempty" doc:"Set after an edit that waits for your approval. Until then the task goes on as it was."`
}

func taskOf(person core.Person, t storage.Task) Task {
	actor := core.Actor{Person: person}
	task := Task{
		ID: t.ID, Title: t.Spec.Title, Instructions: t.Spec.Instructions, Mode: t.Spec.Mode, State: t.State,
		Schedule: scheduler.Rule(t), Recurring: t.Spec.Schedule.Recurring(), Standing: scheduler.Standing(actor, t, 3),
		Destinations: []string{}, Review: t.Spec.Review, CreatedAt: t.CreatedAt,
	}
	if t.State == storage.TaskActive {
		task.NextAt = t.NextAt.In(person.Location())
	}
	for _, place := range t.Spec.Destinations {
		task.Destinations = append(task.Destinations, actor.Label(place))
	}
	return task
}

// NewTask is a task that reaches only its owner. One for other people is made by asking chief.
type NewTask struct {
	Title        string       `json:"title,omitempty" maxLength:"120" doc:"By default the start of the instructions."`
	Instructions string       `json:"instructions" minLength:"1" maxLength:"8000"`
	When         string       `json:"when" minLength:"1" maxLength:"300" doc:"In everyday English, in your zone unless it names one."`
	Mode         storage.Mode `json:"mode,omitempty" enum:"remind,run,watch" default:"remind" doc:"Post the words, carry them out, or carry them out and speak only of news."`
	DeliverTo    string       `json:"deliver_to,omitempty" enum:"inbox,email,slack" default:"inbox"`
}

// TaskEdit is a change to a task. What is left out stays as it is.
type TaskEdit struct {
	Title        string `json:"title,omitempty" maxLength:"120"`
	Instructions string `json:"instructions,omitempty" maxLength:"8000"`
	When         string `json:"when,omitempty" maxLength:"300"`
}

type tasksInput struct {
	Paging
	Finished bool `query:"finished" doc:"List the finished tasks instead."`
}

type taskEditInput struct {
	Named
	Body TaskEdit
}

type pauseInput struct {
	Named
	Until string `query:"until" maxLength:"300" doc:"A date, or everyday English. By default until it is resumed."`
}

func (a api) addTasks() {
	read(a, op("GET /tasks", "listTasks", "List your tasks, the soonest first"), listTasks)
	change(a, withExample(created(op("POST /tasks", "createTask", "Make a task")), NewTask{Instructions: "Stretch", When: "every weekday at 3pm"}), a.createTask)
	read(a, op("GET /tasks/{id}", "getTask", "Get a task"), func(r storage.Reader, c caller, in *Named) (Task, error) {
		task, err := findTask(r, c.Person, in.ID)
		if err != nil {
			return Task{}, err
		}
		return taskOf(c.Person, task), nil
	})
	change(a, withExample(op("PATCH /tasks/{id}", "editTask", "Edit a task"), TaskEdit{When: "every Monday at 9am"}), editTask)
	change(a, op("DELETE /tasks/{id}", "deleteTask", "Delete a task"), func(tx *storage.Tx, actor core.Actor, in *Named) (Deleted, error) {
		if _, err := onTask(scheduler.Delete)(tx, actor, in); err != nil {
			return Deleted{}, err
		}
		return deleted(tx, actor)
	})
	change(a, op("POST /tasks/{id}/pause", "pauseTask", "Pause a task"), pauseTask)
	change(a, op("POST /tasks/{id}/resume", "resumeTask", "Resume a task"), onTask(scheduler.Resume))
	change(a, op("POST /tasks/{id}/skip", "skipTask", "Leave out a task's next time"), onTask(scheduler.Skip))
	change(a, op("POST /tasks/{id}/run", "runTask", "Run a task now"), onTask(scheduler.RunNow))
}

// findTask goes by id alone. The scheduler would also take part of a title, which a program never means.
func findTask(r storage.Reader, person core.Person, id string) (storage.Task, error) {
	task, err := r.OwnTask(core.Audience{Person: person.ID}, id)
	if err == nil && task.ID != id {
		err = storage.ErrNotFound
	}
	return task, orMissing(err, "task")
}

func onTask(do func(*storage.Tx, core.Actor, string) (storage.Task, error)) func(*storage.Tx, core.Actor, *Named) (Task, error) {
	return func(tx *storage.Tx, actor core.Actor, in *Named) (Task, error) {
		task, err := findTask(tx.Reader, actor.Person, in.ID)
		if err == nil {
			task, err = do(tx, actor, task.ID)
		}
		if err != nil {
			return Task{}, err
		}
		return taskOf(actor.Person, task), nil
	}
}

// deleted hands over the Undo of the receipt that a deletion has just left.
func deleted(tx *storage.Tx, actor core.Actor) (Deleted, error) {
	receipts, err := tx.Receipts(actor.RunID)
	for _, card := range receipts {
		if len(card.Face.Buttons) > 0 {
			return Deleted{Undo: &core.Button{Verb: core.Undo, Target: strconv.FormatInt(card.ID, 10)}}, nil
		}
	}
	return Deleted{}, err
}

func listTasks(r storage.Reader, c caller, in *tasksInput) (_ Page[Task], err error) {
	var tasks []storage.Task
	if in.Finished {
		tasks, err = r.FinishedTasks(c.ID, in.Cursor, in.fetch())
	} else {
		tasks, err = r.Tasks(c.audience(), in.Cursor, in.fetch())
	}
	if err != nil {
		return Page[Task]{}, err
	}
	return pageOf(in.Paging, tasks, surely(func(t storage.Task) Task { return taskOf(c.Person, t) }))
}

func (s *Server) createTask(tx *storage.Tx, actor core.Actor, in *struct{ Body NewTask }) (Task, error) {
	mode := cmp.Or(in.Body.Mode, storage.Remind)
	if mode != storage.Remind && s.Bot().Model == nil {
		return Task{}, invalid("body.mode", "Without a model, a task can only be a reminder. Set GEMINI_API_KEY to turn on the rest.")
	}
	to, err := s.destination(actor, in.Body.DeliverTo)
	if err != nil {
		return Task{}, invalid("body.deliver_to", err.Error())
	}
	task, err := bot.TaskForm{Title: in.Body.Title, Instructions: in.Body.Instructions, When: in.Body.When}.Create(tx, actor, mode, to)
	if err != nil {
		return Task{}, err
	}
	return taskOf(actor.Person, task), nil
}

func (s *Server) destination(actor core.Actor, name string) (core.Place, error) {
	switch {
	case name == "email":
		return core.Place{Surface: core.Mail, Person: actor.Person.ID}, s.Bot().Tools.CanMail(actor.Person)
	case name != core.Slack:
		return actor.Home(), nil
	case actor.Person.Surface == core.Slack:
		return actor.Person.Home(), nil
	}
	return core.Place{}, core.Refusal("The local owner has no Slack account.")
}

func editTask(tx *storage.Tx, actor core.Actor, in *taskEditInput) (Task, error) {
	held := false
	task, err := onTask(func(tx *storage.Tx, actor core.Actor, id string) (task storage.Task, err error) {
		task, held, err = bot.TaskForm(in.Body).Apply(tx, actor, id)
		return task, err
	})(tx, actor, &in.Named)
	task.Held = held
	return task, err
}

func pauseTask(tx *storage.Tx, actor core.Actor, in *pauseInput) (_ Task, err error) {
	var until time.Time
	if in.Until != "" {
		if until, err = when.Moment(in.Until, tx.Now, actor.Person.Location()); err != nil {
			return Task{}, invalid("query.until", words.Sentence(err.Error()))
		}
	}
	return onTask(func(tx *storage.Tx, actor core.Actor, id string) (storage.Task, error) {
		return scheduler.Pause(tx, actor, id, until)
	})(tx, actor, &in.Named)
}
