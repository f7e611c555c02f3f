package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
)

// correctWithin is how long after a message an edit of it is a correction.
const correctWithin = 10 * time.Minute

// classifyEdit decides whether an edit counts, and whether it takes the place of a message that needed no model.
func (b *Bot) classifyEdit(r storage.Reader, run *ledger.Run) (wanted bool, err error) {
	versions, err := ledger.Versions(r, run.Origin)
	timely := run.Input.EditedAt.Sub(run.Input.WrittenAt) <= correctWithin
	if err != nil || len(versions) == 0 { // The edit has added a mention, or has overtaken its message.
		run.Key, run.Origin, run.Input.WrittenAt = run.Origin, "", run.Input.EditedAt
		return err == nil && timely && !run.Input.Overheard, err
	}
	last := versions[len(versions)-1]
	run.Alias = ""
	stale := last.Origin != "" && last.Key > run.Key
	switch {
	case last.Person != run.Person || last.Input.Text == run.Input.Text || stale:
		return false, nil
	case last.Kind != ledger.MessageRun && last.Kind != ledger.CommandRun:
		run.Kind, run.Lane = last.Kind, last.Lane
		return b.workers[last.Kind].Unsay != nil, nil
	case slices.ContainsFunc(versions, obeyed): // Whatever it says now, it is answered as a command is.
		run.Kind, run.Place, run.Input.Attachments = ledger.CommandRun, privatePlace(run), nil
		return timely, nil
	}
	readers, err := ledger.Readers(r, versions...)
	if err != nil {
		return false, err
	}
	working, wasPlain := slices.ContainsFunc(readers, func(run ledger.Run) bool { return run.State.Open() }), b.plain(r, &last)
	// Its files have been read, but a reminder that takes another's place must quote the same message.
	run.Input.Attachments = slices.DeleteFunc(slices.Clone(run.Input.Attachments), func(a ledger.Attachment) bool { return a.Quote == "" })
	run.Input.Optional = run.Input.Overheard || !working && last.State == queue.Done && !last.Input.Overheard
	run.Input.Replaces = b.plain(r, run) && (wasPlain || !working)
	for _, reader := range readers { // What the model has made of a message, only the model can put right.
		called, err := r.Exists(`results WHERE run_id = $1`, reader.ID)
		if err != nil {
			return false, err
		}
		run.Input.Replaces = run.Input.Replaces && !called
	}
	if working && wasPlain && (last.Origin == "" || last.Input.Replaces) { // The edit must find what that is about to store.
		run.Lane, run.Grant = last.Lane, core.Attending(run.Place)
	}
	return timely || working || wasPlain, nil
}

// obeyed reports whether a version of a message is a command that has not failed.
func obeyed(version ledger.Run) bool {
	return version.Kind == ledger.CommandRun && version.State != queue.Failed
}

// editsObeyed reports whether a run is an edit of such a command, which would then take effect twice.
func editsObeyed(r storage.Reader, run *ledger.Run) (bool, error) {
	if run.Origin == "" {
		return false, nil
	}
	versions, err := ledger.Versions(r, run.Origin)
	return slices.ContainsFunc(versions, func(v ledger.Run) bool { return v.ID < run.ID && obeyed(v) }), err
}

func declineEdit(Request, string) (string, error) {
	return "I had already taken that command, so your edit changed nothing. Send it as a new message if you want it too.", nil
}

// replace has the features take back what the earlier versions of an edited message made without the model.
func (b *Bot) replace(o Request) error {
	if o.Run.Origin == "" {
		return nil
	}
	versions, err := ledger.Versions(o.Tx.Reader, o.Run.Origin)
	for _, earlier := range versions {
		for _, f := range b.Features {
			if err == nil && f.Replace != nil && earlier.ID < o.Run.ID {
				err = f.Replace(o, earlier.ID)
			}
		}
	}
	return err
}

// deeds are what has been done about the earlier versions of some edited messages.
type deeds struct {
	calls []agent.Call
	sent  []ledger.Delivery
}

func deedsBefore(r storage.Reader, messages []ledger.Run) (d deeds, err error) {
	for _, message := range messages {
		if message.Origin == "" {
			continue
		}
		versions, err := ledger.Versions(r, message.Origin)
		readers, readErr := ledger.Readers(r, versions...)
		for _, reader := range readers {
			err = cmp.Or(err, d.add(r, &reader))
		}
		if err := cmp.Or(err, readErr); err != nil {
			return d, err
		}
	}
	return d, nil
}

func (d *deeds) add(r storage.Reader, run *ledger.Run) error {
	turn, err := storedTurn(r, run)
	if err != nil {
		return err
	}
	for _, step := range turn.Steps {
		for i, call := range step.Reply.Message.Calls() {
			if result := step.Results[i]; result != nil && len(tools.EffectOf(*result).Changed) > 0 {
				d.calls = append(d.calls, call)
			}
		}
	}
	deliveries, err := ledger.Deliveries(r, run.ID)
	for _, delivery := range deliveries {
		if delivery.Purpose == ledger.Result && (delivery.State.Open() || delivery.State == queue.Done) {
			d.sent = append(d.sent, delivery)
		}
	}
	return err
}

var errRepeated = agent.Mistakef("%w", core.Repeat{Refusal: "This was done or sent before the message was edited, and an edit repeats nothing. " +
	"If they want it a second time, they must ask in a new message."})

// once has a tool refuse to make the same call again, or to send the same people something under the same title.
func (d deeds) once(tool tools.Tool, runID int64) tools.Tool {
	run := tool.Run
	tool.Run = func(ctx context.Context, args json.RawMessage) (tools.Commit, error) {
		if slices.ContainsFunc(d.calls, agent.Call{Name: tool.Name, Args: args}.Repeats) {
			return nil, errRepeated
		}
		commit, err := run(ctx, args)
		return func(tx *storage.Tx) (any, error) {
			before, err := ledger.Deliveries(tx.Reader, runID)
			if err != nil {
				return nil, err
			}
			output, err := commit(tx)
			if err != nil {
				return nil, err
			}
			after, err := ledger.Deliveries(tx.Reader, runID)
			if err == nil && slices.ContainsFunc(after[len(before):], d.resends) {
				err = errRepeated
			}
			return output, err
		}, err
	}
	return tool
}

func (d deeds) resends(next ledger.Delivery) bool {
	return slices.ContainsFunc(d.sent, func(sent ledger.Delivery) bool {
		alike := sent.Body.Title == next.Body.Title || sent.Body.Markdown != "" && sent.Body.Markdown == next.Body.Markdown
		return alike && sent.Place.Surface == next.Place.Surface && sent.Place.Readers() == next.Place.Readers() && sent.Body.Arguments == next.Body.Arguments
	})
}

// classifyDeletion wants a deletion that is new, of a message that chief has read or may yet be sent.
func classifyDeletion(r storage.Reader, run *ledger.Run) (wanted bool, err error) {
	run.State, run.Lane = queue.Done, ownLane(run)
	versions, err := ledger.Versions(r, run.Origin)
	if err != nil || len(versions) > 0 {
		return err == nil && versions[len(versions)-1].Kind != ledger.DeletionRun, err
	}
	if run.Key = run.Origin; !run.Input.Overheard { // Should the message come after all, it is known.
		return true, nil
	}
	if copies, err := ledger.CopiesIn(r, run.Place.Channel, run.Input.Ref, run.Input.Ref); err != nil || len(copies) > 0 {
		return err == nil, err
	}
	return ledger.InConversation(r, run.Place)
}

// unsay stops the work on a deleted message, and removes it from all that the model will read.
// That happens as the deletion is accepted, so that no later message can come between.
func (b *Bot) unsay(tx *storage.Tx, deletion *ledger.Run) error {
	tx.NeedsAll() // Anyone's run may have read it.
	versions, err := ledger.Versions(tx.Reader, deletion.Origin)
	if err := cmp.Or(err, ledger.ForgetCopies(tx, deletion.Place.Channel, deletion.Input.Ref)); err != nil {
		return err
	}
	if deletion.Place.Room() != "" && !IsCommand(deletion.Input.Text) {
		if err := unhear(tx, deletion); err != nil {
			return err
		}
	}
	readers, err := ledger.Readers(tx.Reader, versions...)
	for _, reader := range readers {
		if err = cmp.Or(err, ledger.Disown(tx, &reader), ledger.Unread(tx, &reader)); reader.State.Open() {
			err = cmp.Or(err, ledger.RequestStop(tx, reader.ID))
		}
	}
	for _, version := range versions {
		if unsay := b.workers[version.Kind].Unsay; unsay != nil {
			err = cmp.Or(err, unsay(tx, &version))
		}
		err = cmp.Or(err, ledger.Unsay(tx, &version))
	}
	return err
}

// unhear is for the runs that read a deleted message as part of its thread. The first to end has it in its exchange,
// as has any that it overtook. Any that went on in private has taken the thread along.
func unhear(tx *storage.Tx, deletion *ledger.Run) error {
	witnesses, err := ledger.Witnesses(tx.Reader, deletion.Place, deletion.Input.Ref)
	for _, witness := range witnesses {
		firsthand := witness.ID <= witnesses[0].ID
		readers, readErr := ledger.Readers(tx.Reader, witness)
		err = cmp.Or(err, readErr)
		for _, reader := range readers {
			if firsthand || reader.Place.Room() == "" {
				err = cmp.Or(err, ledger.Disown(tx, &reader))
			}
		}
	}
	return err
}

// withdrawn ends a run that a deletion has stopped. It speaks only if it has made something, or leaves other messages unanswered.
func withdrawn(tx *storage.Tx, run *ledger.Run) error {
	var body ledger.Body
	joined, err := ledger.Joined(tx.Reader, run)
	receipts, readErr := ledger.Receipts(tx.Reader, run.ID)
	if err := cmp.Or(err, readErr, enclose(tx.Reader, run, &body)); err != nil {
		return err
	}
	if len(receipts)+len(body.Files) > 0 {
		body.Plain = "A message was deleted, so I stopped. What I had already made stays."
	} else if slices.ContainsFunc(joined, func(m ledger.Run) bool { return m.Origin == "" }) {
		body.Plain = "A message was deleted, so I stopped. Ask again for whatever you still need."
	}
	return answer(tx, run, queue.Cancelled, body)
}
