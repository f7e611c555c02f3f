package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	// maxInput is the longest text that a field of Slack's takes. A longer one is spread over several, with room to add.
	maxInput   = 3000
	pieceBytes = 2400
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
	return formModal(form.Title, "Save", id, fields), err
}

// formModal asks for some fields, and hands its metadata back with them.
func formModal(title, submit, metadata string, fields []bot.Field) slack.ModalViewRequest {
	view := editModal()
	for _, f := range fields {
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, inputs(f)...)
	}
	view.Title, view.Submit, view.PrivateMetadata = label(title), label(submit), metadata
	return view
}

// seams are where a long text is cut, the best first.
var seams = []string{"\n\n", "\n", " ", ""}

// inputs show a field. The first one's block id is the field's name in a core.FieldRefusal.
// That of each further one adds its place, and the seam that leads up to it.
func inputs(f bot.Field) (blocks []slack.Block) {
	for id, rest := f.Name, f.Value; ; {
		piece, seam := rest, 0
		if utf8.RuneCountInString(rest) > maxInput || len(blocks) > 0 && len(rest) > pieceBytes {
			piece = strings.ToValidUTF8(rest[:pieceBytes], "")
			seam = slices.IndexFunc(seams, func(seam string) bool { return strings.LastIndex(piece, seam) > pieceBytes/2 })
			piece = piece[:strings.LastIndex(piece, seams[seam])]
		}
		input := slack.NewPlainTextInputBlockElement(nil, id)
		input.InitialValue, input.Multiline = piece, f.Long
		block := slack.NewInputBlock(id, label(f.Label), nil, input)
		if block.Optional = f.Hint != "" || piece != f.Value; len(blocks) > 0 {
			block.Label = label(f.Label + ", continued")
		} else if f.Hint != "" {
			block.Hint = label(f.Hint)
		}
		if blocks = append(blocks, block); piece == rest {
			return blocks
		}
		id, rest = fmt.Sprintf("%s:%03d:%d", f.Name, len(blocks), seam), rest[len(piece)+len(seams[seam]):]
	}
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

// values returns what was typed, by the name of its field.
func (v submittedView) values() map[string]string {
	values := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(v.State.Values)) {
		name, _, continued := strings.Cut(id, ":")
		piece := v.State.Values[id][id].Value
		if continued && piece != "" {
			piece = seams[int(id[len(id)-1]-'0')%len(seams)] + piece
		}
		values[name] += piece
	}
	for name, value := range values {
		values[name] = strings.TrimSpace(value)
	}
	return values
}

// submitEdit stores the change, and only then closes the modal.
func (in intake) submitEdit(envelope, user string, view submittedView) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		values, last := view.values(), ""
		for name := range values {
			last = max(last, name)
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
