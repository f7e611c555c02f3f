package bot

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"chief/agent"
	"chief/prompts"
)

func randomExchange(random *rand.Rand, id int64) exchange {
	text := func() string { return strings.Repeat("é<", 1+random.IntN(1<<random.IntN(14))) }
	e := exchange{id: id, messages: []agent.Message{{Role: agent.User, Parts: []agent.Part{{Text: "<file>" + text() + "</file>"}, {Text: text()}}}}}
	for range random.IntN(3) {
		call := agent.Part{Call: &agent.Call{Name: "tool", Args: slices.Concat([]byte(`{"a":`), jsonText(text()), []byte(`}`))}, Signature: []byte("s")}
		e.messages = append(e.messages, agent.Message{Role: agent.Assistant, Parts: []agent.Part{{Text: text(), Thought: true}, call}},
			agent.Message{Role: agent.User, Parts: []agent.Part{{Result: &agent.Result{Name: "tool", Output: jsonText(text())}}}})
	}
	e.messages = append(e.messages, agent.Text(agent.Assistant, text()))
	return e
}

func TestThinnedHistoryFitsItsRoomAndStaysWellFormed(t *testing.T) {
	set, err := prompts.Load("")
	if err != nil {
		t.Fatal(err)
	}
	b, random := &Bot{Options: Options{Prompts: set}, leftOut: "gone"}, rand.New(rand.NewPCG(1, 2))
	for round := range 100 {
		history, inHand, room := make([]exchange, 1+random.IntN(20)), random.IntN(20), 1+random.IntN(1<<(8+random.IntN(10)))
		for i := range history {
			history[i] = randomExchange(random, int64(i))
			history[i].inHand = i >= inHand
		}
		before := sizeOf(flatten(history))
		kept, err := b.thin(history, room)
		switch {
		case err != nil, sizeOf(flatten(history)) != before:
			t.Fatalf("round %d: the history itself was changed, or: %v", round, err)
		case len(kept) == 0 && room > 10_000, len(kept) > 0 && kept[len(kept)-1].id != int64(len(history)-1):
			t.Errorf("round %d: the newest turn is missing", round)
		case len(kept) > 0 && sizeOf(flatten(kept)) > room:
			t.Errorf("round %d: %d bytes in a room of %d", round, sizeOf(flatten(kept)), room)
		}
		for _, e := range kept {
			if !wellFormed(e.messages) {
				t.Errorf("round %d: turn %d is malformed", round, e.id)
			}
		}
	}
}

// wellFormed wants each call answered, and the file's marks around whatever is left of it.
func wellFormed(messages []agent.Message) bool {
	for i, message := range messages[1:] {
		if (len(messages[i].Calls()) > 0) != (message.Parts[0].Result != nil) {
			return false
		}
	}
	lead := messages[0].Parts[0].Text
	return utf8.ValidString(lead) && strings.HasPrefix(lead, "<file>") && strings.HasSuffix(lead, "</file>") && messages[len(messages)-1].Role == agent.Assistant
}
