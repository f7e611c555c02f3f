package bot

import (
	"time"

	"chief/core"
)

// shortcut returns how to do what a message asks without the model, or nil.
func (b *Bot) shortcut(text string, written time.Time, person core.Person) (do func(Request) error) {
	for _, f := range b.Features {
		if do == nil && f.Shortcut != nil {
			do = f.Shortcut(text, written, person)
		}
	}
	return do
}
