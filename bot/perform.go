package bot

import (
	"context"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// perform carries out a task's instructions.
func (b *Bot) perform(ctx context.Context, run *storage.Run, owner core.Person) error {
	if reason, err := scheduler.Withdrawn(b.Store.Read(ctx), run); err != nil {
		return err
	} else if reason != "" {
		return b.Store.Write(ctx, func(tx *storage.Tx) error { return tx.EndRun(run, storage.Cancelled, reason) })
	}
	if len(run.Prompt) == 0 {
		if err := b.Store.Write(ctx, func(tx *storage.Tx) error { return b.brief(tx, run, owner) }); err != nil {
			return err
		}
	}
	turn, err := b.think(ctx, run, owner, nil)
	if err != nil {
		return err
	}
	outcome := tools.OutcomeOf(turn.Steps)
	watch := run.Firing.Spec.Mode == storage.Watch
	if err := failure(outcome, watch); err != nil {
		return err
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		body := compose(turn)
		if err := enclose(tx.Reader, run, &body); err != nil {
			return err
		}
		if watch && outcome.Finish.ConditionMet {
			if err := scheduler.End(tx, run); err != nil {
				return err
			}
		}
		return scheduler.Succeed(tx, run, body, !watch || outcome.Finish.Notify)
	})
}

// failure returns why a finished run does not count as a success. Above all, a
// watch that could not look must never pass for one that saw no change.
func failure(o tools.Outcome, watch bool) error {
	switch {
	case o.Finish != nil && o.Finish.Failed:
		return core.Refusal(words.Line(o.Finish.Summary, 500))
	case !watch:
		return nil
	case o.Blind != "" && (!o.Looked || o.Finish == nil || !o.Finish.Notify):
		return core.Refusal("I could not check: " + o.Blind)
	case o.Finish == nil:
		return core.Refusal("The model did not say whether there was news.")
	}
	return nil
}

// brief stores the prompt of a task's run.
func (b *Bot) brief(tx *storage.Tx, run *storage.Run, owner core.Person) error {
	type summary struct {
		Due, Summary string
		Silent       bool
	}
	spec := run.Firing.Spec
	data := struct {
		ID, Title string
		Watch     bool
		Earlier   []summary
	}{ID: run.TaskID, Title: spec.Title, Watch: spec.Mode == storage.Watch}
	earlier, err := scheduler.EarlierRuns(tx.Reader, run)
	if err != nil {
		return err
	}
	for _, e := range earlier {
		data.Earlier = append(data.Earlier, summary{when.Format(e.Firing.Due, owner.Location()), e.Summary, e.Reason != ""})
	}
	lead, err := b.Prompts.Render("scheduled.md", data)
	if err != nil {
		return err
	}
	if run.Prompt, err = userMessage(lead, spec.Instructions); err != nil {
		return err
	}
	if err := tools.Trust(tx, run, words.Lines(spec.Addresses...)); err != nil {
		return err
	}
	return tx.SavePrompt(run)
}
