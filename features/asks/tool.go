package asks

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
)

var (
	asking   = core.Act{What: "an ask", Denial: "**Nobody was asked.**"}
	changing = core.Act{What: "a change to an ask", Denial: "**No ask was changed.**"}
	// nudging lets the model promise the nudge and the digest.
	nudging = core.Effect{Changed: []core.Act{scheduler.Nudging}}
)

type askInput struct {
	People   []string `json:"people"`
	Question string   `json:"question"`
	Terms
}

func askPeople(ctx context.Context, s *tools.Session, in askInput) (tools.Commit, error) {
	return hold(ctx, s, "", AskFields(in))
}

func hold(ctx context.Context, s *tools.Session, name string, f AskFields) (tools.Commit, error) {
	write, err := prepare(ctx, s, name, f)
	return func(tx *storage.Tx) (any, error) {
		proposed, err := write(tx, s.Actor)
		return tools.With(proposed, nudging), err
	}, err
}

type manageInput struct {
	Action string `json:"action" enum:"show,edit,pause,resume,close,cancel"`
	ID     string `json:"id"`
	AskFields
}

// standingOutput is an ask as the model is shown it.
type standingOutput struct {
	Question string   `json:"question"`
	Facts    []string `json:"facts"`
	People   []string `json:"people,omitempty"`
	Answers  string   `json:"answers,omitempty"`
}

func manageAsk(ctx context.Context, s *tools.Session, in manageInput) (tools.Commit, error) {
	r := s.Store.Read(ctx)
	ask, err := findAsk(r, s.Actor, in.ID)
	if err != nil {
		return nil, err
	} else if in.Action == "edit" {
		return hold(ctx, s, ask.ID, in.AskFields)
	} else if c, known := controlNamed(in.Action); known {
		return func(tx *storage.Tx) (any, error) {
			face, err := c.apply(tx, s.Actor, ask.ID)
			return tools.With(standingOutput{Question: face.Title, Facts: face.Lines}, nudging), err
		}, nil
	}
	face, err := describe(r, s.Actor, ask)
	answers, answersErr := answersTo(r, s.Actor, ask, in.People)
	people, peopleErr := storage.Many[string](r, `SELECT id || ' ' || name FROM people JOIN ask_people ON person = id WHERE ask_id = $1 AND NOT has_left ORDER BY name`, ask.ID)
	output := standingOutput{ask.Spec.Question, face.Lines, people, answers}
	return tools.Output(tools.With(output, core.Effect{Outside: answers != ""})), cmp.Or(err, answersErr, peopleErr)
}

func hasAsks(r storage.Reader, actor core.Actor) (bool, error) {
	return r.Exists(`asks WHERE owner = $1 AND $2 IN ('', room)`, actor.Person.ID, actor.Room)
}

func state(s *tools.Session, r storage.Reader) (string, error) {
	all, err := currentAsks(r, s.Actor)
	lines := make([]string, len(all))
	for i, ask := range all {
		lines[i] = ask.ID + " · " + ask.Spec.title() + " · " + string(ask.State)
		if ask.Spec.Schedule.Recurring() {
			lines[i] += " · " + ask.Spec.rule()
		}
	}
	list, failure := s.Prompts.Render("asks", lines)
	return list, cmp.Or(err, failure)
}

var (
	wantsAsked = regexp.MustCompile(`(?i)(?:^|[.,;:!?\n]|\b(?:please|(?:can|could|would|will) you|and|then|also|now|just|day|week|month|\w+day)\b)\s*` +
		`(?:ask|poll|survey|check (?:in )?with|collect|find out from)\s+(\S+)`)
	saysAsked = regexp.MustCompile(`(?i)\bI(?:['’]ve| have|['’]m| am|['’]ll| will)? (?:(?:just|now|also|gone ahead and) )?` +
		`(?:ask(?:ed|ing)?|poll(?:ed)?|messaged|reached out|(?:sent|put)(?: out)? (?:the|your|them the) question)\b` +
		`|\b(?:ha(?:s|ve)|['’]ve) (?:all )?been asked\b|\bquestion (?:has been|was) sent\b|^\W*(?:done\W+)?asked\b`)
)

// falselyAsked reports whether an answer says that people were or will be asked, though nothing was done about the request for that.
func falselyAsked(_ storage.Reader, e bot.Exchange) (bool, error) {
	wanted := wantsAsked.FindStringSubmatch(e.Asked)
	ofThemselves := wanted != nil && strings.EqualFold(wanted[1], "me")
	return len(e.Changed) == 0 && len(e.Refused) == 0 && !e.Moved && wanted != nil && !ofThemselves && bot.Asserts(e.Answer, saysAsked), nil
}
