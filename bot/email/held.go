package email

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// asksToSignIn reports whether a message is the command that answers with a sign-in link.
func asksToSignIn(text string) bool {
	name, _ := bot.SplitCommand(text)
	return bot.IsCommand(text) && name == "web"
}

// acceptLetter starts the run of a letter that is proven to come from its owner.
func acceptLetter(b *bot.Bot, tx *storage.Tx, letter Letter, input ledger.Input) error {
	run := ledger.Run{Key: letter.Key, Kind: ledger.MessageRun, Person: letter.Owner, Place: letter.Place(), Input: input}
	if _, err := b.AcceptIn(tx, &run); err != nil {
		return err
	}
	letter.Fate, letter.RunID, letter.Held = LetterAnswered, run.ID, nil
	return saveLetter(tx, letter)
}

// holdLetter asks its owner, at their home, whether a letter is theirs. The face must show what it asks for.
func holdLetter(tx *storage.Tx, letter Letter, input ledger.Input, face core.Face) error {
	owner, err := ledger.GetPerson(tx.Reader, letter.Owner)
	if err != nil {
		return err
	}
	if letter.Held, err = json.Marshal(input); err != nil {
		return err
	}
	letter.Fate = LetterHeld
	if err := saveLetter(tx, letter); err != nil {
		return err
	}
	approval := ledger.Approval{
		Kind: answering, Owner: owner.ID, Target: letter.Key,
		// Not its subject, which a stranger may have written: titles are repeated as chief's own words.
		Title: "your mail of " + when.Format(tx.Now.Truncate(time.Minute), owner.Location()),
	}
	if err := ledger.AddApproval(tx, &approval); err != nil {
		return err
	}
	return ledger.Tell(tx, owner.ID, ledger.Body{}, approval.Card(face))
}

// decideLetter starts the run of a held letter, or erases what it said.
func decideLetter(o bot.Request, approval ledger.Approval, decision ledger.Decision) error {
	tx := o.Tx
	letter, err := getLetter(tx.Reader, approval.Target)
	if err != nil {
		return err
	}
	if decision != ledger.Approved {
		letter.Heading, letter.Quoted, letter.Held = Heading{}, "", nil
		return saveLetter(tx, letter)
	}
	var input ledger.Input
	if err := json.Unmarshal(letter.Held, &input); err != nil {
		return err
	}
	return acceptLetter(o.Bot, tx, letter, input)
}

// bounced records that a mail which the server had taken did not reach some of its recipients, and tells its owner.
func bounced(b *bot.Bot, tx *storage.Tx, sent SentMail, recipients []string, cause string) error {
	missed := strings.Join(recipients, ", ")
	reason := words.Sentence("The mail to " + missed + " came back (" + cause + ")")
	d, err := markBounced(tx, sent, reason, len(recipients) < len(sent.Outline.Recipients))
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	b.Log.Warn("a mail bounced", "delivery", d.ID, "run", d.RunID)

	d.Body.Quoted = true // The cause is in a stranger's words.
	if d.Place.Person == "" {
		d.Place.Channel = missed // The others have it.
	}
	return b.FallBack(tx, &d, reason)
}
