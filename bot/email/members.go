package email

import (
	"context"
	"errors"
	"strings"
	"time"

	"chief/bot"
	"chief/bot/email/imap"
	"chief/core"
	"chief/storage/ledger"
)

// lookUpPatience is how long the mailbox waits to learn who a sender is.
const lookUpPatience = 5 * time.Second

// People are where to look for the sender of a mail, whom chief may not have met.
type People struct {
	// Slack is nil if it is not set up.
	Slack Directory
	// Owner is the local owner.
	Owner core.Person
}

// Directory finds people by their mail address.
type Directory interface {
	// PersonAt returns the id of the user with a mail address, or "" if there is none.
	PersonAt(ctx context.Context, address string) (string, error)
}

// member finds who has an address now. The person is not Active if it is nobody who may use chief.
func (in inbox) member(ctx context.Context, address string) (core.Person, error) {
	person, err := in.slackMember(ctx, address)
	if err != nil || person.Active || !strings.EqualFold(address, in.people.Owner.Email) {
		return person, err
	}
	return in.authorise(ctx, in.people.Owner.Surface, in.people.Owner.ID, address)
}

func (in inbox) slackMember(ctx context.Context, address string) (core.Person, error) {
	if in.people.Slack == nil {
		return core.Person{}, nil
	}
	known, err := ledger.PeopleAt(in.store.Read(ctx), core.Slack, address)
	if err != nil {
		return core.Person{}, err
	}
	for _, candidate := range known {
		if person, err := in.authorise(ctx, candidate.Surface, candidate.ID, address); err != nil || person.Active {
			return person, err
		}
	}
	var id string
	err = in.lookUp(ctx, func(ctx context.Context) (err error) {
		id, err = in.people.Slack.PersonAt(ctx, address)
		return err
	})
	if err != nil || id == "" {
		return core.Person{}, err
	}
	return in.authorise(ctx, core.Slack, id, address)
}

// authorise returns a person if their own surface says that they may use chief and have the address.
func (in inbox) authorise(ctx context.Context, surface, id, address string) (core.Person, error) {
	if in.bot.Sources[surface] == nil {
		return core.Person{}, nil
	}
	var found core.Person
	err := in.lookUp(ctx, func(ctx context.Context) error {
		person, err := in.bot.Authorise(ctx, surface, id)
		if errors.Is(err, bot.ErrNotAllowed) {
			return nil
		} else if err == nil && strings.EqualFold(person.Email, address) {
			found = person
		}
		return err
	})
	return found, err
}

// lookUp asks who a sender is. A failure or a long wait sets their mail aside, so that no other is held up.
// A refusal that asking again would not change counts as finding nobody.
func (s *Surface) lookUp(ctx context.Context, ask func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	err := ask(ctx)
	if fault, ok := errors.AsType[*bot.Fault](err); ok && fault.Kind == bot.Lasting {
		s.log.Error("cannot look up the sender of a mail", "error", err)
	} else if err != nil {
		s.log.Warn("cannot look up the sender of a mail; it is set aside", "error", err)
		return imap.ErrLater
	}
	return nil
}
