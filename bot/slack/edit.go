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
	"chief/storage"
)

// The modal in which a person edits a thing. Slack wants it opened, and its
// submission answered, within three seconds, so neither goes through the queue.

const (
	editCallback = "edit_task"
	editTimeout  = 10 * time.Second
	// maxInput is the longest text that a field of Slack's takes.
	maxInput = 3000
)

func editModal(blocks ...slack.Block) slack.ModalViewRequest {
	return slack.ModalViewRequest{Type: slack.VTModal, CallbackID: editCallback, Title: label("Edit"), Close: label("Cancel"), Blocks: slack.Blocks{BlockSet: blocks}}
}

// openEditor shows a modal at once, and fills it when it knows that the thing is the person's.
func (in intake) openEditor(user, trigger, id string) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		opened, err := in.api.OpenViewContext(ctx, trigger, editModal(section("One moment…")))
		if err != nil {
			return err
		}
		view, err := in.editor(ctx, user, id)
		if err != nil {
			view = editModal(section(escape(bot.Explain(err))))
		}
		_, err = in.api.UpdateViewContext(ctx, view, "", "", opened.ID)
		return err
	})
}

func (in intake) editor(ctx context.Context, user, id string) (view slack.ModalViewRequest, err error) {
	person, err := in.inbox.Admit(ctx, core.Slack, user)
	form, unknown := in.inbox.FormFor(id)
	if err = cmp.Or(err, unknown); err != nil {
		return view, err
	}
	r := in.inbox.Store.Read(ctx)
	fields, err := form.Fields(r, r.Actor(person), id)
	view = editModal()
	for _, f := range fields {
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, field(f))
	}
	view.Title, view.Submit, view.PrivateMetadata = label(form.Title), label("Save"), id
	return view, err
}

// field is an input whose block id is its name in a core.FieldRefusal.
func field(f bot.Field) slack.Block {
	if utf8.RuneCountInString(f.Value) > maxInput {
		f.Value, f.Hint = "", "The text is too long for this field. Leave it empty to keep that."
	}
	input := slack.NewPlainTextInputBlockElement(nil, f.Name)
	input.InitialValue, input.Multiline = f.Value, f.Long
	block := slack.NewInputBlock(f.Name, label(f.Label), nil, input)
	if f.Hint != "" {
		block.Hint, block.Optional = label(f.Hint), true
	}
	return block
}

type submittedView struct {
	Type     string `json:"type"`
	Callback string `json:"callback_id"`
	ID       string `json:"private_metadata"`
	State    struct {
		Values map[string]map[string]struct {
			Value string `json:"value"`
		} `json:"values"`
	} `json:"state"`
}

// submitEdit stores the change, and only then closes the modal.
func (in intake) submitEdit(envelope, user string, view submittedView) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		values, last := map[string]string{}, ""
		for name, block := range view.State.Values {
			values[name], last = strings.TrimSpace(block[name].Value), max(last, name)
		}
		err := in.save(ctx, user, view, values)
		if err == nil {
			return in.socket.AckCtx(ctx, envelope, nil)
		}
		refusal, _ := errors.AsType[core.FieldRefusal](err) // Slack shows an error only beside a field.
		return in.socket.AckCtx(ctx, envelope, slack.NewErrorsViewSubmissionResponse(map[string]string{cmp.Or(refusal.Field, last): bot.Explain(err)}))
	})
}

func (in intake) save(ctx context.Context, user string, view submittedView, values map[string]string) error {
	if view.Callback == shortcutCallback {
		return in.submitShortcut(ctx, user, view, values)
	}
	person, err := in.inbox.Admit(ctx, core.Slack, user)
	form, unknown := in.inbox.FormFor(view.ID)
	if err = cmp.Or(err, unknown); err != nil {
		return err
	}
	return in.inbox.Do(ctx, person, func(tx *storage.Tx, actor core.Actor) error { return form.Save(tx, actor, view.ID, values) })
}
