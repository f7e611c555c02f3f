package queue

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"chief/storage"
)

// A crash cuts off the innocent together with its cause. So what is cut off again and again,
// with no progress between, is first spread out in time and then tried alone. These count such crashes.
const (
	apartAfter = 3
	aloneAfter = 8
	// guiltyAfter is reached only by crashes in a row that nothing else explains.
	guiltyAfter = aloneAfter + 3
)

// quietTime goes before each trial that follows a crash. If chief stops then too, the cause lies elsewhere.
const quietTime = 10 * time.Second

// Guilty reports whether the work crashes chief, and must be given up.
func (t Ticket) Guilty() bool { return t.Crashes >= guiltyAfter }

// suspect is a row, in either worklist.
type suspect struct {
	List    Worklist
	ID      int64
	Crashes int
	// Turn counts the trials that it has waited through since the last crash.
	Turn int
}

func (s suspect) onTrial() bool { return s.Crashes >= aloneAfter }

func suspects(r storage.Reader, where string, args ...any) ([]suspect, error) {
	return storage.Many[suspect](r, `SELECT 'runs' AS list, id, crashes, turn FROM runs WHERE `+where+
		` UNION ALL SELECT 'deliveries', id, crashes, turn FROM deliveries WHERE `+where+` ORDER BY crashes DESC, id`, args...)
}

// inBoth updates the matching rows of both worklists.
func inBoth(tx *storage.Tx, setWhere string, args ...any) error {
	return errors.Join(tx.Exec(`UPDATE runs SET `+setWhere, args...), tx.Exec(`UPDATE deliveries SET `+setWhere, args...))
}

// judge weighs a crash against the rows that wait for their trial, given what it cut off.
func judge(tx *storage.Tx, cutOff []suspect) error {
	if err := inBoth(tx, `turn = 0 WHERE state = 'delayed' AND line = '' AND turn > 0`); err != nil {
		return err
	}
	if slices.ContainsFunc(cutOff, suspect.onTrial) {
		return inBoth(tx, `wake_at = $2 WHERE state = 'delayed' AND crashes >= $1 AND wake_at < $2`, aloneAfter, tx.Now.Add(quietTime))
	}
	return inBoth(tx, `crashes = $1 WHERE state = 'delayed' AND crashes > $1`, aloneAfter)
}

// sentence returns a row's count after a crash that cut it off, and how long it must wait.
func (s suspect) sentence(cutOff []suspect) (crashes int, wait time.Duration) {
	crashes = s.Crashes + 1
	if s.onTrial() && slices.ContainsFunc(cutOff, func(other suspect) bool { return other != s && other.Crashes >= apartAfter }) {
		crashes = s.Crashes // It may have been the other.
	}
	switch {
	case crashes >= aloneAfter:
		return crashes, quietTime
	case crashes >= apartAfter:
		return crashes, rand.N(2 * time.Second << (crashes - apartAfter))
	}
	return crashes, 0
}

// maxDoublings bounds a trial to 64 rows.
const maxDoublings = 6

// wakeForTrial queues rows that must be tried apart from other suspects, unless some are being tried. After a crash
// that is one row. Each trial that chief survives doubles the next, or a backlog of the innocent would go in single file.
func wakeForTrial(tx *storage.Tx) error {
	const due = `state = 'delayed' AND line = '' AND crashes >= $1 AND wake_at <= $2`
	waiting, err := suspects(tx.Reader, due, aloneAfter, tx.Now)
	if err != nil || len(waiting) == 0 {
		return err
	}
	atWork, err := suspects(tx.Reader, IsOpen+` AND state IN ('queued', 'running') AND crashes >= $1`, aloneAfter)
	trials := 0
	if err == nil && len(atWork) == 0 {
		trials = 1
		for _, s := range waiting[:min(len(waiting), 1<<min(waiting[0].Turn, maxDoublings))] {
			err = cmp.Or(err, s.List.Enqueue(tx, `id = $1 AND state = 'delayed'`, s.ID))
		}
	}
	return errors.Join(err, inBoth(tx, `wake_at = $3, turn = turn + $4 WHERE `+due, aloneAfter, tx.Now, tx.Now.Add(time.Second), trials))
}
