package eval

import (
	"context"
	"errors"
	"log/slog"
	"os"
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

func options(t *testing.T, model agent.Model) Options {
	t.Helper()
	words, err := prompts.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return Options{Model: model, Prompts: words, Log: slog.New(slog.DiscardHandler), Repeat: 1, Parallel: 1}
}

func allCases(t *testing.T) []Case {
	t.Helper()
	cases, err := Cases()
	if err != nil {
		t.Fatal(err)
	}
	return cases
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
	results, err := Run(t.Context(), allCases(t), options(t, modelFunc(func(agent.Request) (agent.Reply, error) {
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
Steps and tokens are means per request. The requests are model-written, and the expected results model-labelled.
`
	if err != nil || out.String() != report {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestARequestThatIsTooLongIsAnOutageOnlyUntilAShorterOneIsAnswered(t *testing.T) {
	tooLong := &agent.Error{Kind: agent.TooLong}
	m := &meter{model: modelFunc(func(req agent.Request) (agent.Reply, error) {
		if req.System == "long" {
			return agent.Reply{}, tooLong
		}
		return agent.Reply{}, nil
	})}
	for _, c := range []struct {
		request string
		want    error
	}{{"long", tooLong}, {"short", nil}} {
		_, err := m.Generate(t.Context(), agent.Request{System: c.request}, nil)
		if _, outage := m.read(); !errors.Is(err, c.want) || !errors.Is(outage, c.want) {
			t.Errorf("%s: got %v, and the outage %v", c.request, err, outage)
		}
	}
}
