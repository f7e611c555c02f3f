package bot

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// AsksToSignIn reports whether a message is the command that answers with a sign-in link.
func AsksToSignIn(text string) bool {
	return IsCommand(text) && strings.ToLower(commandLine.FindStringSubmatch(text)[1]) == "web"
}

// AcceptLetter starts the run of a letter that is proven to come from its owner.
func AcceptLetter(tx *storage.Tx, letter storage.Letter, input storage.Input) error {
	run := storage.Run{Key: letter.Key, Kind: storage.MessageRun, Person: letter.Owner, Place: letter.Place(), Input: input}
	if _, err := AcceptIn(tx, &run); err != nil {
		return err
	}
	letter.Fate, letter.RunID, letter.Held = storage.LetterAnswered, run.ID, nil
	return tx.SaveLetter(letter)
}

// HoldLetter asks its owner, at their home, whether a letter is theirs. The face must show what it asks for.
func HoldLetter(tx *storage.Tx, letter storage.Letter, input storage.Input, face core.Face) error {
	owner, err := tx.Person(letter.Owner)
	if err != nil {
		return err
	}
	if letter.Held, err = json.Marshal(input); err != nil {
		return err
	}
	letter.Fate = storage.LetterHeld
	if err := tx.SaveLetter(letter); err != nil {
		return err
	}
	approval := storage.Approval{
		Kind: storage.Answering, Owner: owner.ID, Target: letter.Key,
		// Not its subject, which a stranger may have written: titles are repeated as chief's own words.
		Title: "your mail of " + when.Format(tx.Now.Truncate(time.Minute), owner.Location()),
	}
	if err := tx.AddApproval(&approval); err != nil {
		return err
	}
	return tx.Tell(owner.ID, storage.Body{}, approval.Card(face))
}

// decideLetter starts the run of a held letter, or erases what it said.
func decideLetter(tx *storage.Tx, approval storage.Approval, decision storage.Decision) error {
	if err := tx.Decide(approval, decision); err != nil {
		return err
	}
	letter, err := tx.Letter(approval.Target)
	if err != nil {
		return err
	}
	if decision != storage.Approved {
		letter.Heading, letter.Quoted, letter.Held = storage.Heading{}, "", nil
		return tx.SaveLetter(letter)
	}
	var input storage.Input
	if err := json.Unmarshal(letter.Held, &input); err != nil {
		return err
	}
	return AcceptLetter(tx, letter, input)
}

// Bounced records that a mail which the server had taken did not reach some of its recipients, and tells its owner.
func (b *Bot) Bounced(tx *storage.Tx, sent storage.SentMail, recipients []string, cause string) error {
	missed := strings.Join(recipients, ", ")
	reason := words.Sentence("The mail to " + missed + " came back (" + cause + ")")
	d, err := tx.Bounce(sent, reason)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	b.Log.Warn("a mail bounced", "delivery", d.ID, "run", d.RunID)
	d.Progress.Started = false // Its outcome is no longer unknown.
	d.Body.Quoted = true       // The cause is in a stranger's words.
	if d.Place.Person == "" {
		d.Place.Channel = missed // The others have it.
	}
	return b.fallBack(tx, &d, reason)
}
