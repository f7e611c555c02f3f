package todos

import (
	"chief/bot"
	"chief/words"
)

// maxGist is how much of a message becomes a todo's text. Its link has the rest.
const maxGist = 200

// addMessage makes a todo of a message, with no more asked unless others read the list, who may not see the message.
var addMessage = bot.MessageAction{
	ID: "add_to_todos", Label: "Add to todos",
	Do: func(o bot.Request, m bot.Pointed, _ map[string]string) error {
		fields := Fields{Text: words.Line(m.Author+": "+m.Text, maxGist) + " " + m.Link}
		held, err := propose(o.Tx, o.Actor, "", fields)
		if err == nil && held == "" {
			_, err = Add(o.Tx, o.Actor, fields)
		}
		return err
	},
}
