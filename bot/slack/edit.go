package slack

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/words"
)

// The modal in which a person edits a task. Slack wants it opened, and its
// submission answered, within three seconds, so neither goes through the queue.

const (
	editCallback = "edit_task"
	editTimeout  = 10 * time.Second
	// maxInput is the longest text that a field of Slack's takes.
	maxInput = 3000
)

func editModal(blocks ...slack.Block) slack.ModalViewRequest {
	return slack.ModalViewRequest{Type: slack.VTModal, CallbackID: editCallback, Title: label("Edit task"), Close: label("Cancel"), Blocks: slack.Blocks{BlockSet: blocks}}
}

// openEditor shows a modal at once, and fills it when it knows that the task is the person's.
func (in intake) openEditor(user, trigger, taskID string) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		opened, err := in.api.OpenViewContext(ctx, trigger, editModal(section("One moment…")))
		if err != nil {
			return err
		}
		view, err := in.editor(ctx, user, taskID)
		if err != nil {
			view = editModal(section(escape(bot.Explain(err))))
		}
		_, err = in.api.UpdateViewContext(ctx, view, "", "", opened.ID)
		return err
	})
}

func (in intake) editor(ctx context.Context, user, taskID string) (view slack.ModalViewRequest, err error) {
	person, err := in.inbox.Authorise(ctx, core.Slack, user)
	if err != nil {
		return view, err
	}
	task, err := in.inbox.OwnTask(ctx, person, taskID)
	if err != nil {
		return view, err
	}
	instructions := field("instructions", "Instructions", task.Spec.Instructions, "")
	if utf8.RuneCountInString(task.Spec.Instructions) > maxInput {
		instructions = field("instructions", "Instructions", "", "They are too long for this field. Leave it empty to keep them.")
	}
	view = editModal(
		field("title", "Title", task.Spec.Title, ""),
		instructions,
		field("when", "When", "", "Now: "+words.Cut(scheduler.Rule(task), 300)+". Leave this empty to keep that, or write, say, “every weekday at 8:30am”."),
	)
	view.Submit, view.PrivateMetadata = label("Save"), task.ID
	return view, nil
}

// field is an input whose block id is its name in a storage.FieldRefusal. One with a hint may be left empty.
func field(name, title, value, hint string) slack.Block {
	input := slack.NewPlainTextInputBlockElement(nil, name)
	input.InitialValue, input.Multiline = value, name == "instructions"
	block := slack.NewInputBlock(name, label(title), nil, input)
	if hint != "" {
		block.Hint, block.Optional = label(hint), true
	}
	return block
}

type submittedView struct {
	Type     string `json:"type"`
	Callback string `json:"callback_id"`
	TaskID   string `json:"private_metadata"`
	State    struct {
		Values map[string]map[string]struct {
			Value string `json:"value"`
		} `json:"values"`
	} `json:"state"`
}

func (v submittedView) value(name string) string {
	return strings.TrimSpace(v.State.Values[name][name].Value)
}

// submitEdit stores the change, and only then closes the modal.
func (in intake) submitEdit(envelope, user string, view submittedView) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		form := bot.TaskForm{Title: view.value("title"), Instructions: view.value("instructions"), When: view.value("when")}
		person, err := in.inbox.Authorise(ctx, core.Slack, user)
		if err == nil {
			err = in.inbox.Do(ctx, person, func(tx *storage.Tx, actor core.Actor) error {
				_, _, err := form.Apply(tx, actor, view.TaskID)
				return err
			})
		}
		if err == nil {
			return in.socket.AckCtx(ctx, envelope, nil)
		}
		refusal, _ := errors.AsType[core.FieldRefusal](err)
		return in.socket.AckCtx(ctx, envelope, slack.NewErrorsViewSubmissionResponse(map[string]string{cmp.Or(refusal.Field, "when"): bot.Explain(err)}))
	})
}
