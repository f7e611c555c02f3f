package colleagues

import (
	"cmp"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// Backlog reports whether one of some people may have written something that an outage has kept from chief so far. It may be nil.
type Backlog func(r storage.Reader, people []string) (bool, error)

// LookAgain is how long what would take someone for silent is put off, each time that they are Unheard.
const LookAgain = 5 * time.Second

// Unheard reports whether a reply from one of some people may be on its way: in the backlog, or in hand as a click or a run of a kind.
func (b Backlog) Unheard(r storage.Reader, kind ledger.RunKind, people ...string) (bool, error) {
	if len(people) == 0 {
		return false, nil
	} else if b != nil { // This comes first, since a message leaves the backlog by becoming a run.
		if behind, err := b(r, people); err != nil || behind {
			return behind, err
		}
	}
	in, args := storage.List(3, people)
	return r.Exists(`runs WHERE kind IN ($1, $2) AND `+queue.IsOpen+` AND person IN `+in, append([]any{kind, ledger.ClickRun}, args...)...)
}

var inThread = storage.Holds("refs", `(' ' || $2 || ' ')`)

// RepliedTo lists the subjects of the message in whose thread a run's person has written, in the order shown.
// There are several if it gathered several, perhaps of other topics. Outside a DM's threads it costs no query.
//
// A reply can come before its message is recorded as posted, by minutes if chief was stopped in between.
// So a thread that chief knows nothing of is taken for that of a message on its way, until Confirm can tell.
func RepliedTo(r storage.Reader, run *ledger.Run) ([]string, error) {
	if run.Place.Person != run.Person || run.Place.Thread == "" || run.Place.Thread == run.Input.Ref {
		return nil, nil
	}
	return storage.Many[string](r, `SELECT subject FROM approaches WHERE recipient = $1 AND (`+inThread+`
		OR fate = 'sending' AND EXISTS (SELECT 1 FROM deliveries WHERE deliveries.id = delivery_id AND attempt > 0)
		AND NOT EXISTS (SELECT 1 FROM turns WHERE conversation = $3 AND thread = $2) AND NOT EXISTS (SELECT 1 FROM runs WHERE lane = $4 AND `+queue.IsOpen+`))
		ORDER BY id`, run.Person, run.Place.Thread, r.Surfaces.Conversation(run.Place), run.Place.Key())
}

// Confirm must come before acting on what RepliedTo has said. Its error has the run wait, or ends it.
func Confirm(r storage.Reader, run *ledger.Run) error {
	sending, failure := r.Exists(`approaches WHERE recipient = $1 AND fate = 'sending'`, run.Person)
	if shown, err := r.Exists(`approaches WHERE recipient = $1 AND `+inThread, run.Person, run.Place.Thread); shown || cmp.Or(err, failure) != nil {
		return cmp.Or(err, failure)
	} else if sending {
		return &bot.Fault{Kind: bot.Passing, Reason: "I cannot tell yet which message you have replied to."}
	}
	return core.Refusal("I could not tell which message you replied to, so I did nothing. Please write that again.")
}
