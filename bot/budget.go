package bot

import (
	"context"
	"fmt"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/words"
)

// meter is the model as one run may use it: each call is checked against the
// day's budgets before it is made, and recorded after.
type meter struct {
	bot    *Bot
	run    *storage.Run
	person core.Person
}

func (m meter) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	if err := m.check(m.bot.Store.Read(ctx)); err != nil {
		return agent.Reply{}, err
	}
	reply, err := m.bot.Model.Generate(ctx, req, onText)
	if used := reply.Usage; used.Total() > 0 {
		if err := m.bot.Store.Insist(ctx, func(tx *storage.Tx) error {
			return tx.AddUsage(m.run, storage.Usage{Model: reply.Model, Input: used.Input, Output: used.Output, Cached: used.Cached})
		}); err != nil {
			return reply, err
		}
	}
	return reply, err
}

func (m meter) check(r storage.Reader) error {
	start := core.DayStart(r.Now, m.person, 0)
	spending, err := r.SpendingSince(m.person.ID, start)
	if err != nil {
		return err
	}
	spent := &budgetSpent{resets: core.DayStart(r.Now, m.person, 1)}
	if total(spending).Tokens >= m.bot.DailyTokens {
		spent.key = m.person.ID
		spent.notice = fmt.Sprintf("You have used today's budget of %s tokens (CHIEF_DAILY_TOKENS), so I cannot use the model for you until midnight. "+
			"Plain reminders and commands go on working; /chief usage shows where the tokens went.", words.Number(m.bot.DailyTokens))
		return spent
	}
	for _, s := range spending {
		if s.TaskID != "" && s.TaskID == m.run.TaskID && s.Tokens >= m.bot.TaskDailyTokens {
			spent.key = s.TaskID
			spent.notice = fmt.Sprintf("“%s” (%s) has used today's budget of %s tokens for one task (CHIEF_TASK_DAILY_TOKENS). It will not run again until midnight.",
				m.run.Firing.Spec.Title, s.TaskID, words.Number(m.bot.TaskDailyTokens))
			return spent
		}
	}
	return nil
}

func total(spending []storage.Spending) storage.Spending {
	var sum storage.Spending
	for _, s := range spending {
		sum.Calls, sum.Tokens = sum.Calls+s.Calls, sum.Tokens+s.Tokens
	}
	return sum
}

// budgetSpent is the error of a model call that was not made.
type budgetSpent struct {
	key, notice string
	resets      time.Time
}

func (e *budgetSpent) Error() string { return e.notice }

// overBudget ends or postpones a run. The person is told once a day.
func (b *Bot) overBudget(tx *storage.Tx, run *storage.Run, spent *budgetSpent) error {
	first, err := tx.Once("budget:" + spent.key + ":" + spent.resets.Format(time.DateOnly))
	if err != nil {
		return err
	}
	if run.Kind != storage.TaskRun {
		if first {
			return b.conclude(tx, run, storage.Failed, storage.Body{Note: spent.notice})
		}
		return b.conclude(tx, run, storage.Failed, storage.Body{Note: "I cannot take this on before midnight."})
	}
	if first {
		if err := tx.Tell(run.Person, storage.Body{Note: spent.notice}); err != nil {
			return err
		}
	}
	task, err := tx.Task(run.TaskID)
	if err != nil {
		return err
	}
	if task.NextAt.IsZero() || task.NextAt.Sub(spent.resets) > 24*time.Hour {
		return tx.DelayRun(run, spent.resets, "") // No run tomorrow would make up for this one.
	}
	return tx.EndRun(run, storage.Cancelled, "The day's token budget was used up.")
}
