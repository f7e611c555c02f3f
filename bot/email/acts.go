package email

import (
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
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
	record Letter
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
	req.record.Fate, req.record.Quoted = LetterAnswered, ""
	if err := saveLetter(tx, req.record); err != nil {
		return err
	}
	return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: req.owner.ID, Place: req.record.Place(), Body: ledger.Body{Plain: refusal}})
}

// hold asks the owner for a click before the mail starts a run.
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
	return holdLetter(tx, req.record, input, core.Face{
		Title: "Did you send me this mail?", Lines: lines, Quote: input.Text,
		Status: "If you approve, I will do what it asks and answer by mail.",
	})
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
	req.record.Fate = LetterShown
	if err := saveLetter(tx, req.record); err != nil {
		return err
	}
	return ledger.Tell(tx, req.owner.ID, body, cards...)
}

func (req *request) shownText() string {
	if req.tooLarge {
		return "(It is too large for me to read, and is in chief's mailbox.)"
	}
	text := words.Cut(req.Text, maxShown)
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
