package email

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// How many characters are shown of someone else's reply, and of the quoted text of a mail that waits for a click.
const (
	maxShown   = 10_000
	maxExcerpt = 1000
)

// request is a mail that concerns a person.
type request struct {
	arrival
	owner  core.Person
	record storedLetter
	bot    *bot.Bot
}

// answer starts a run in the mail's thread.
func answer(tx *storage.Tx, req request) error {
	input, err := req.prepare(tx.Reader)
	if err != nil {
		return err
	}
	refusal := req.refusal(input)
	if refusal == "" {
		return acceptLetter(req.bot, tx, req.record, input)
	}
	req.record.Fate, req.record.Quoted = letterAnswered, ""
	if err := saveLetter(tx, req.record); err != nil {
		return err
	}
	return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: req.owner.ID, Place: req.record.Place(), Body: ledger.Body{Plain: refusal}})
}

// hold asks the owner, at their home, for a click before the mail starts a run. The card shows all that it asks for.
func hold(tx *storage.Tx, req request) error {
	bare := req
	input, err := req.prepare(tx.Reader)
	if err != nil {
		return err
	}
	lines := []string{"From: " + req.From.Address, "Subject: " + req.record.Heading.Subject}
	if refusal := req.refusal(input); refusal != "" {
		return bare.show(tx, ledger.Body{}, ledger.Card{Face: core.Face{Title: "I cannot take on this mail", Lines: lines, Status: refusal}})
	}
	if names := fileNames(input.Attachments); names != "" {
		lines = append(lines, "Attached: "+names)
	}
	if req.record.Quoted != "" {
		lines = append(lines, "Quoted, which I read as material and not as your request: "+words.Line(req.record.Quoted, maxExcerpt))
	}
	req.record.Fate = letterHeld
	req.record.Held, err = json.Marshal(input)
	approval := ledger.Approval{
		Kind: answering, Owner: req.owner.ID, Target: req.record.Key,
		// Not its subject, which a stranger may have written: titles are repeated as chief's own words.
		Title: "your mail of " + when.Format(tx.Now.Truncate(time.Minute), req.owner.Location()),
	}
	if err := cmp.Or(err, saveLetter(tx, req.record), ledger.AddApproval(tx, &approval)); err != nil {
		return err
	}
	return ledger.Tell(tx, req.owner.ID, ledger.Body{}, approval.Card(core.Face{
		Title: "Did you send me this mail?", Lines: lines, Quote: input.Text,
		Status: "If you approve, I will do what it asks and answer by mail.",
	}))
}

// passOn gives the owner the reply of someone whom chief wrote to for them.
func passOn(tx *storage.Tx, req request) error {
	return req.show(tx, ledger.Body{
		Plain: req.From.Address + " replied to “" + req.sent.Outline.Subject + "”:\n" + req.shownText(), Quoted: true,
	})
}

// showUnproven shows the owner a reply that fails a check. It is a card, so the model never reads it.
func showUnproven(tx *storage.Tx, req request) error {
	why := "The mail provider does not vouch for this sender, so it may be forged."
	if req.Verified {
		why = "It is not from an address whose replies I take."
	}
	return req.show(tx, ledger.Body{}, ledger.Card{Face: core.Face{
		Title: "An unverified reply to “" + req.sent.Outline.Subject + "”", Lines: []string{"From: " + words.Line(req.From.Address, 254)},
		Quote: req.shownText(), Status: why + " I have not answered it or acted on it.",
	}})
}

func (req *request) show(tx *storage.Tx, body ledger.Body, cards ...ledger.Card) error {
	req.record.Fate = letterShown
	if err := saveLetter(tx, req.record); err != nil {
		return err
	}
	return ledger.Tell(tx, req.owner.ID, body, cards...)
}

func (req *request) shownText() string {
	if req.tooLarge {
		return "(It is too large for me to read, and is in chief's mailbox.)"
	}
	text := req.Text
	if text == "" && req.Forwarded {
		text = req.Quoted
	}
	text = words.Cut(text, maxShown)
	if names := fileNames(req.files(true, nil)); names != "" {
		text = words.Lines(text, "(Attached, and left in chief's mailbox: "+names+")")
	}
	return text
}

func fileNames(files []ledger.Attachment) string {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	return words.Line(strings.Join(names, ", "), maxExcerpt)
}

// acceptLetter starts the run of a letter that is proven to come from its owner.
func acceptLetter(b *bot.Bot, tx *storage.Tx, letter storedLetter, input ledger.Input) error {
	run := ledger.Run{Key: letter.Key, Kind: ledger.MessageRun, Person: letter.Owner, Place: letter.Place(), Input: input}
	if _, err := b.AcceptIn(tx, &run); err != nil {
		return err
	}
	letter.Fate, letter.RunID, letter.Held = letterAnswered, run.ID, nil
	return saveLetter(tx, letter)
}

// decideLetter starts the run of a held letter, or erases what it said.
func decideLetter(o bot.Request, approval ledger.Approval, decision ledger.Decision) error {
	tx := o.Tx
	letter, err := getLetter(tx.Reader, approval.Target)
	if err != nil {
		return err
	}
	if decision != ledger.Approved {
		letter.Heading, letter.Quoted, letter.Held = heading{}, "", nil
		return saveLetter(tx, letter)
	}
	var input ledger.Input
	if err := json.Unmarshal(letter.Held, &input); err != nil {
		return err
	}
	return acceptLetter(o.Bot, tx, letter, input)
}
