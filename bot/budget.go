package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// meter is the model as one run may use it: each call is checked against the
// month's cap and the day's budgets before it is made, and recorded after.
type meter struct {
	bot    *Bot
	run    *ledger.Run
	person core.Person
}

func (m meter) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	if err := cmp.Or(m.checkCap(ctx), m.check(m.bot.Store.Read(ctx))); err != nil {
		return agent.Reply{}, err
	}
	reply, err := m.bot.Model.Generate(ctx, req, onText)
	if err := m.record(ctx, reply); err != nil {
		return reply, err
	}
	_ = m.checkCap(ctx) // For the admins' sake: this call is paid for, and the next one checks again.
	return reply, err
}

// record stores what each model has used for a reply.
func (m meter) record(ctx context.Context, reply agent.Reply) error {
	used := ledger.Usage{Model: reply.Model, Asked: reply.Asked, Input: reply.Usage.Input, Output: reply.Usage.Output, Cached: reply.Usage.Cached}
	if first := reply.Failed; first != nil {
		used.Input, used.Output, used.Cached = used.Input-first.Usage.Input, used.Output-first.Usage.Output, used.Cached-first.Usage.Cached
		if err := m.record(ctx, *first); err != nil {
			return err
		}
	}
	if used.Input+used.Output == 0 {
		return nil
	}
	return m.bot.Store.InsistIn(ctx, nil, func(tx *storage.Tx) error { // It depends on no row.
		used.Day = tx.Now.In(m.bot.Zone).Format(time.DateOnly)
		return ledger.AddUsage(tx, m.run, used)
	})
}

func (m meter) check(r storage.Reader) error {
	spending, err := ledger.SpendingOn(r, m.person, 0, 0)
	if err != nil {
		return err
	}
	spent := &budgetSpent{resets: core.DayStart(r.Now, m.person, 1), lasts: r.Now}
	day := ":" + spent.resets.Format(time.DateOnly)
	if m.bot.CostOf(spending...).Tokens >= m.bot.DailyTokens {
		spent.key = "budget:" + m.person.ID + day
		spent.notice = fmt.Sprintf("You have used today's budget of %s tokens (CHIEF_DAILY_TOKENS), so I cannot use the model for you until midnight. "+
			"Plain reminders and commands go on working; /chief usage shows where the tokens went.", words.Number(m.bot.DailyTokens))
		return spent
	}
	ofOthers := func(s ledger.Spending) bool { return s.TaskID != m.run.TaskID }
	if task := m.run.TaskID; task != "" && m.bot.CostOf(slices.DeleteFunc(spending, ofOthers)...).Tokens >= m.bot.TaskDailyTokens {
		spent.key = "budget:" + task + day
		spent.notice = fmt.Sprintf("“%s” (%s) has used today's budget of %s tokens for one task (CHIEF_TASK_DAILY_TOKENS). It will not run again until midnight.",
			m.run.Firing.Title, task, words.Number(m.bot.TaskDailyTokens))
		return spent
	}
	return nil
}

// budgetSpent is the error of a model call that was not made.
type budgetSpent struct {
	// The notice is given once for a key or, without one, every time.
	key, notice string
	// resets is when to try again, and lasts how long the key must be remembered.
	resets, lasts time.Time
}

func (e *budgetSpent) Error() string { return e.notice }

// trouble has a reason only if the person has yet to be told.
func (e *budgetSpent) trouble(tx *storage.Tx) (Trouble, error) {
	if e.key != "" {
		if first, err := tx.OnceUntil(e.key, e.lasts); !first {
			return Trouble{Until: e.resets}, err
		}
	}
	return Trouble{Reason: e.notice, Until: e.resets}, nil
}
