package slack

import (
	"context"
	"encoding/json"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
)

// userChanged takes in what an event says of a user.
func (in intake) userChanged(id string, payload json.RawMessage) {
	var p struct{ Event struct{ User slack.User } }
	c := colleague{ID: id} // If no more can be read, this is enough to have them looked up.
	if json.Unmarshal(payload, &p) == nil && p.Event.User.TeamID != "" {
		c = colleagueOf(&p.Event.User, in.me)
	}
	if id != "" && in.hearOfPerson(c) {
		in.share(news{Person: &c})
	}
}

// rosterFeed is the feed on which replicas tell each other what they learn, since Slack tells only one of them.
const rosterFeed = "slack:roster"

type news struct {
	From   string     `json:"from"`
	Person *colleague `json:"person,omitempty"`
	Room   *room      `json:"room,omitempty"`
	// RoomsChanged says that there was more news of channels than could be looked up.
	RoomsChanged bool `json:"rooms_changed,omitempty"`
	// Pass is a token for searching, which the replica that works on its message will need. Holder is its key.
	Pass   string `json:"pass,omitempty"`
	Holder string `json:"holder,omitempty"`
}

// tell takes news in, and shares it.
func (s *Surface) tell(n news) {
	s.learn(n)
	s.share(n)
}

func (s *Surface) share(n news) {
	inbox := s.roster.inbox.Load()
	if inbox == nil || !inbox.Store.Shared() {
		return
	}
	n.From = inbox.Store.Replica
	if signal, err := json.Marshal(n); err == nil {
		inbox.Store.Publish(rosterFeed, core.JSON(signal))
	}
}

// keepRoster joins the roster to the kernel and to the other replicas, until ctx ends.
func (s *Surface) keepRoster(ctx context.Context, inbox *bot.Bot) {
	s.roster.inbox.Store(inbox)
	if !inbox.Store.Shared() {
		return
	}
	s.background.Go(func() {
		for ctx.Err() == nil {
			signals, cancel := inbox.Store.Subscribe(rosterFeed)
			stop := context.AfterFunc(ctx, cancel)
			for signal := range signals {
				s.hear(signal, inbox.Store.Replica)
			}
			if stop() { // It fell behind, and was cut off.
				s.catchUpRoster()
			}
		}
	})
}

func (s *Surface) hear(signal core.JSON, self string) {
	var n news
	if json.Unmarshal([]byte(signal), &n) != nil { // An empty signal says that others may have been lost.
		s.catchUpRoster()
	} else if n.From != self {
		s.learn(n)
	}
}

func (s *Surface) learn(n news) {
	switch {
	case n.Pass != "":
		s.passes.put(n.Holder, n.Pass, s.now())
	case n.Person != nil:
		s.hearOfPerson(*n.Person)
	case n.Room != nil:
		s.hearOfRoom(*n.Room)
	case n.RoomsChanged:
		s.roster.rooms.doubt()
	}
}
