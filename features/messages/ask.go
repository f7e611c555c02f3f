package messages

import (
	"cmp"

	"chief/bot"
	"chief/storage/ledger"
	"chief/words"
)

const usualQuestion = "Sum this up, and tell me whether anything is needed from me."

// askAbout is the same as forwarding the message to chief with a question. That leaves a message in the DM, so this does too.
var askAbout = bot.MessageAction{
	ID: "ask_chief", Label: "Ask chief", Submit: "Ask",
	Fields: []bot.Field{{Name: "question", Label: "Your question", Long: true, Hint: "I answer in your DM. Leave this empty for a summary."}},
	Do: func(o bot.Request, m bot.Pointed, values map[string]string) error {
		question := cmp.Or(values["question"], usualQuestion)
		if err := ledger.Tell(o.Tx, o.Run.Person, ledger.Body{Plain: words.Lines("You asked about "+m.Link, "“"+question+"”"), Linked: true}); err != nil {
			return err
		}
		_, err := o.AcceptIn(o.Tx, m.Forward(question))
		return err
	},
}
