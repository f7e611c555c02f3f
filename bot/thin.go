package bot

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"chief/agent"
	"chief/storage/ledger"
)

// How much of its conversation a request carries.
const (
	historyTurns = 60
	// The thread in hand may take threadBytes, while it has no more than threadTurns. All else must fit in historyBytes together with it.
	threadTurns  = 40
	threadBytes  = 160_000
	historyBytes = 14_000
	// Turns keep their results within the newest wholeBytes, and outside the thread only the recentTurns do.
	wholeBytes  = 48_000
	recentTurns = 3
	// gistBytes is about the most that a turn takes in its last form.
	gistBytes = 700
)

// exchange is an earlier turn, as the model is shown it.
type exchange struct {
	id       int64
	inHand   bool
	messages []agent.Message
}

// exchanges decodes the turns that a message in a thread follows on from.
func exchanges(turns []ledger.Turn, thread string) ([]exchange, error) {
	elsewhere := func(turn ledger.Turn) bool { return turn.Thread != thread }
	short := len(slices.DeleteFunc(slices.Clone(turns), elsewhere)) <= threadTurns
	all := make([]exchange, len(turns))
	for i, turn := range turns {
		all[i] = exchange{id: turn.ID, inHand: short && !elsewhere(turn)}
		if err := json.Unmarshal(turn.Messages, &all[i].messages); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// form is a way to show a turn in less room, without its results and the model's reasoning.
type form struct {
	// length bounds the characters of each text and argument.
	length       int
	files, calls bool
}

// The calls stay as long as they can. Without them, history would teach the model that saying "done" is enough.
var (
	unabridged = form{length: math.MaxInt, files: true, calls: true}
	abridged   = form{length: 1500, calls: true}
	gist       = form{length: 300}
)

// thin fits a history in its limits, and in room. From the newest on, each turn takes the
// fullest form that leaves space for the gist of those before it. Where not even that fits, they give way.
func (b *Bot) thin(history []exchange, room int) ([]exchange, error) {
	kept, spent := slices.Clone(history), 0
	for i, e := range slices.Backward(history) {
		limit, age := min(room, historyBytes), len(history)-1-i
		if e.inHand {
			limit = min(room, threadBytes)
		}
		spare := limit - spent - min(i*gistBytes, limit/2)
		recent := e.inHand || age < recentTurns
		if size := sizeOf(e.messages); recent && size <= min(spare, wholeBytes-spent) {
			spent += size
			continue
		}
		allowed := map[form]int{abridged: spare, gist: limit - spent}
		if age == 0 {
			allowed[unabridged] = min(room, threadBytes) // "Shorter, please" refers to it.
		} else if recent {
			allowed[unabridged] = spare
		}
		messages, err := b.fullest(e, allowed)
		if err != nil || messages == nil {
			return kept[i+1:], err
		}
		kept[i].messages, spent = messages, spent+sizeOf(messages)
	}
	return kept, nil
}

// fullest returns a turn in the first form that takes no more bytes than are allowed for it, or nil.
func (b *Bot) fullest(e exchange, allowed map[form]int) ([]agent.Message, error) {
	mark, err := b.Prompts.Render("cut_from_turn", e.id)
	for _, f := range []form{unabridged, abridged, gist} {
		if allowed[f] <= 0 {
			continue
		}
		var messages []agent.Message
		for _, message := range e.messages {
			parts, failure := b.inForm(message.Parts, f, mark)
			if err = cmp.Or(err, failure); len(parts) > 0 {
				messages = append(messages, agent.Message{Role: message.Role, Parts: parts})
			}
		}
		if sizeOf(messages) <= allowed[f] {
			return messages, err
		}
	}
	return nil, err
}

func (b *Bot) inForm(parts []agent.Part, f form, mark string) (kept []agent.Part, err error) {
	for _, part := range parts {
		switch {
		case part.Text != "" && !part.Thought:
			kept = append(kept, agent.Part{Text: elide(part.Text, f.length, mark)})
		case part.File != nil && f.files:
			kept = append(kept, agent.Part{File: part.File})
		case part.File != nil:
			note, failure := b.Prompts.Render("file_left_out", part.File.ID)
			kept, err = append(kept, agent.Part{Text: note}), cmp.Or(err, failure)
		case part.Call != nil && f.calls:
			call := *part.Call
			call.Args = b.withoutLong(call.Args, f.length)
			kept = append(kept, agent.Part{Call: &call})
		case part.Result != nil && f.calls:
			result := *part.Result
			if result.Error == "" {
				result.Output = jsonText(b.leftOut)
			}
			kept = append(kept, agent.Part{Result: &result})
		}
	}
	return kept, err
}

// withoutLong leaves out the long ones of a call's arguments.
func (b *Bot) withoutLong(args json.RawMessage, length int) json.RawMessage {
	var fields map[string]json.RawMessage
	if len(args) <= length || json.Unmarshal(args, &fields) != nil {
		return args
	}
	for name, value := range fields {
		if len(value) > length {
			fields[name] = jsonText(b.leftOut)
		}
	}
	short, _ := json.Marshal(fields) // They were JSON a moment ago.
	return short
}

// elide cuts the middle out of a long text. Its ends stay, because they say whose words it holds.
func elide(text string, length int, mark string) string {
	if len(text) <= length {
		return text
	}
	runes := []rune(text)
	if len(runes) <= length+len(mark) {
		return text
	}
	return string(runes[:length-length/3]) + mark + string(runes[len(runes)-length/3:])
}

func jsonText(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // A string always can be.
	return encoded
}

// sizeOf is about what messages add to a request, apart from the content of their files.
func sizeOf(messages []agent.Message) int {
	encoded, _ := json.Marshal(messages) // They are stored that way.
	return len(encoded)
}

func flatten(history []exchange) (messages []agent.Message) {
	for _, e := range history {
		messages = append(messages, e.messages...)
	}
	return messages
}
