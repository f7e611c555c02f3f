package scheduler

import (
	"cmp"

	"chief/bot"
	"chief/storage"
	"chief/storage/ledger"
)

const replaced = "Replaced by your edit."

// replaceReminder deletes the reminder of an earlier run, for which an edit has just set another.
// If the first has been sent and the time of the second has passed too, there is nothing left to remind of.
func replaceReminder(o bot.Request, earlier int64) error {
	tasks, err := storage.Many[Task](o.Tx.Reader, selectTasks+`run_id IN ($1, $2) AND state <> 'deleted' ORDER BY run_id`, earlier, o.Run.ID)
	sent := false
	for _, task := range tasks {
		switch {
		case task.RunID == earlier && task.State == Finished:
			sent = true
		case task.RunID == earlier:
			_, unwithdrawn := takeDraft(o.Tx, o.Actor, task)
			task.State = Deleted
			err = cmp.Or(err, unwithdrawn, save(o.Tx, task, replaced))
		case sent && !task.NextAt.After(o.Tx.Now):
			task.State = Deleted
			err = cmp.Or(err, updateTask(o.Tx, task), ledger.DropReceipt(o.Tx, o.Run.ID, subject(task.ID)))
		}
	}
	return cmp.Or(err, ledger.Settle(o.Tx, choice(earlier), replaced))
}
