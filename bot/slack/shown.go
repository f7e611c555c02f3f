package slack

import (
	"encoding/json"
	"time"

	"chief/bot"
	"chief/storage/ledger"
)

// shown is the messages of a preview. The answer takes them over, and removes any that it does not need.
type shown struct {
	Refs []string `json:"refs,omitempty"`
	// Opening is set while a message may exist that is not in Refs.
	Opening  bool      `json:"opening,omitempty"`
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Status is set if the thread shows that chief is at work.
	Status bool `json:"status,omitempty"`
	// Exact is set if the one message holds just Text, in Size bytes with its
	// task cards, and can simply be continued. Tasks are the cards that it has yet to get.
	Exact bool       `json:"exact,omitempty"`
	Text  string     `json:"text,omitempty"`
	Size  int        `json:"size,omitempty"`
	Tasks []taskCard `json:"tasks,omitempty"`
}

// taskCard shows a tool call or a step of a plan in a preview.
type taskCard struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	Details string `json:"details,omitempty"`
}

// shownIn reads the record that a preview has left.
func shownIn(progress ledger.Progress) (s shown) {
	_ = json.Unmarshal(progress.Preview, &s) // Most have none.
	return s
}

func (s shown) record() json.RawMessage {
	record, _ := json.Marshal(s) // It has nothing that could fail.
	if string(record) == "{}" {
		return nil
	}
	return record
}

// parcel is a delivery, with the record of its preview at hand.
type parcel struct {
	*bot.Parcel
	shown shown
}

func (p *parcel) save() error {
	p.Progress.Preview = p.shown.record()
	return p.Save()
}
