package eval

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"chief/agent"
	"chief/prompts"
	"chief/tools/table"
)

func TestMain(m *testing.M) {
	table.ServeIfChild()
	os.Exit(m.Run())
}

type modelFunc func(agent.Request) (agent.Reply, error)

func (f modelFunc) Generate(_ context.Context, req agent.Request, _ func(string)) (agent.Reply, error) {
	return f(req)
}

var (
	callLine   = regexp.MustCompile(`^(\w+) (\{.*\})$`)
	draftID    = regexp.MustCompile(`\ba[2-9][2-9a-z]{3,}\b`)
	webAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
)

// scripted replies with the lines of a script, and then with "Done." It adds all that it is shown to seen.
func scripted(script string, seen *strings.Builder) modelFunc {
	lines := strings.Split(script, "\n")
	return func(req agent.Request) (agent.Reply, error) {
		shown, err := json.Marshal(req.Messages)
		seen.Write(shown)
		line := "Done."
		if len(lines) > 0 {
			line, lines = strings.ReplaceAll(strings.TrimSpace(lines[0]), "{web}", webAddress.FindString(string(shown))), lines[1:]
		}
		line = strings.ReplaceAll(line, "{draft}", draftID.FindString(string(shown)))
		reply := agent.Reply{Message: agent.Text(agent.Assistant, line), Usage: agent.Usage{Input: 100, Output: 10}, Model: "script"}
		if call := callLine.FindStringSubmatch(line); call != nil {
			reply.Message.Parts = []agent.Part{{Call: &agent.Call{ID: "call", Name: call[1], Args: json.RawMessage(call[2])}}}
		}
		return reply, err
	}
}

func options(t *testing.T, model agent.Model) Options {
	t.Helper()
	words, err := prompts.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return Options{Model: model, Prompts: words, Log: slog.New(slog.DiscardHandler), Repeat: 1, Parallel: 1}
}

// perform plays a script, every call of which must work: a case is to be failed by its judge, not by a tool.
func perform(t *testing.T, c Case, script string) (result Result, story, seen string) {
	t.Helper()
	var shown, told strings.Builder
	result, err := try(t.Context(), c, options(t, scripted(script, &shown)))
	if err != nil {
		t.Fatal(err)
	}
	result.Explain(&told)
	if result.Steps == 0 || strings.Contains(told.String(), "error: ") {
		t.Fatalf("the script did not run as written:\n%s", &told)
	}
	return result, told.String(), shown.String()
}

func TestTheJudgesPassARightAnswerAndFailASlipOrIdleness(t *testing.T) {
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			a := answers[c.Name]
			result, story, seen := perform(t, c, a.script)
			if !result.Passed() {
				t.Errorf("the right answer failed:\n%s", story)
			}
			if !c.want.says.fit(facts{seen}) {
				t.Errorf("no tool showed the model %s", c.want.says)
			}
			for _, script := range []string{strings.ReplaceAll(a.script, a.right, a.wrong), "Done. Can I help with anything else?"} {
				if result, story, _ := perform(t, c, script); result.Passed() {
					t.Errorf("a wrong answer passed:\n%s", story)
				}
			}
		})
	}
}

func TestAQuarterIsHeldOutAcrossAllGroups(t *testing.T) {
	cases := Cases()
	heldOut := slices.DeleteFunc(Cases(), func(c Case) bool { return !c.HeldOut })
	if len(cases) < 40 || len(cases) != 4*len(heldOut) || len(cases) != len(answers) {
		t.Errorf("%d cases, %d held out, %d names", len(cases), len(heldOut), len(answers))
	}
	for _, group := range Groups() {
		if !slices.ContainsFunc(heldOut, func(c Case) bool { return c.Group == group }) {
			t.Errorf("nothing of %s is held out", group)
		}
	}
}

func TestALinkIsNoFigure(t *testing.T) {
	if problems := (want{says: facts{`\b127\b`}}).judge(outcome{answer: "See http://127.0.0.1:4000/page"}); len(problems) != 1 {
		t.Errorf("problems: %q", problems)
	}
}

func TestABusyProviderIsWaitedForAndCostsNoStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		m := &meter{model: modelFunc(func(agent.Request) (agent.Reply, error) {
			if time.Since(start) < 30*time.Second {
				return agent.Reply{}, &agent.Error{Kind: agent.Passing, RetryAfter: 20 * time.Second}
			}
			return agent.Reply{}, nil
		})}
		_, err := m.Generate(t.Context(), agent.Request{}, nil)
		if cost, outage := m.read(); err != nil || outage != nil || cost.Steps != 1 || time.Since(start) != 40*time.Second {
			t.Errorf("after %s: %v, %v, %+v", time.Since(start), err, outage, cost)
		}
	})
}

func TestAProviderThatKeepsFailingEndsTheScoring(t *testing.T) {
	spent, calls := &agent.Error{Kind: agent.Quota, Message: "The quota is used up."}, 0
	results, err := Run(t.Context(), Cases(), options(t, modelFunc(func(agent.Request) (agent.Reply, error) {
		if calls++; calls > 1 {
			return agent.Reply{}, spent
		}
		return agent.Reply{Message: agent.Text(agent.Assistant, "Hello.")}, nil
	})))
	if !errors.Is(err, spent) || len(results) != maxOutages || calls != 1+maxOutages {
		t.Errorf("%d results after %d calls: %v", len(results), calls, err)
	}
}

func TestTheReportAddsUpByGroupAndSet(t *testing.T) {
	steady, shaky := Case{Name: "a", Group: "mail"}, Case{Name: "b", Group: "todos", HeldOut: true}
	cost := func(steps int) Cost {
		return Cost{Steps: steps, Usage: agent.Usage{Input: 1000 * steps, Output: 10 * steps}, Models: []string{"m1"}}
	}
	var out strings.Builder
	err := Report(&out, []Result{
		{Case: shaky, Cost: cost(1), Problems: []string{"the run failed"}, Outage: errors.New("busy")},
		{Case: steady, Cost: cost(2)},
		{Case: shaky, Cost: cost(2)},
		{Case: steady, Cost: cost(3)},
	})
	const report = `group       passed  rate  steps  tokens in  tokens out
mail        2/2     100%  2.5    2,500      25
todos       1/2     50%   1.5    1,500      15
tuning set  2/2     100%  2.5    2,500      25
held out    1/2     50%   1.5    1,500      15
all         3/4     75%   2.0    2,000      20

1 of 2 requests passed every time.
The provider, not the model, caused 1 of the failures.
Answered by m1.
Steps and tokens are means per request. The expected results are model-labelled.
`
	if err != nil || out.String() != report {
		t.Errorf("%v\n%s", err, &out)
	}
}
