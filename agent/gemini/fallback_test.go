package gemini

import (
	"strings"
	"testing"
	"time"

	"chief/agent"
	"chief/e2e/fakegemini"
)

func withFallback(t *testing.T, primary, second []fakegemini.Reply) (*Model, *fakegemini.Server) {
	t.Helper()
	_, server := start(t)
	server.Script(func(r fakegemini.Request) fakegemini.Reply {
		if r.Model == fakegemini.FallbackModel {
			return second[r.Step()]
		}
		return primary[r.Step()]
	})
	return connect(t, Config{APIKey: fakegemini.Key, Model: fakegemini.Model, FallbackModel: fakegemini.FallbackModel, BaseURL: server.URL}), server
}

func TestATurnMovesToTheFallbackAndBackWithoutARefusal(t *testing.T) {
	for _, trouble := range []fakegemini.Reply{fakegemini.Overloaded(), fakegemini.RateLimited(time.Second), fakegemini.OutOfQuota()} {
		model, server := withFallback(t, []fakegemini.Reply{twoCalls, trouble, fakegemini.Say("done")}, []fakegemini.Reply{1: twoCalls})
		first := stored(t, model, ask())
		second, err := model.Generate(t.Context(), ask(first, resultsOf(first)), nil)
		if err != nil {
			t.Fatal(err)
		}
		third := stored(t, model, ask(first, resultsOf(first), second.Message, resultsOf(second.Message)))

		equal(t, "who answered", []string{first.Model, second.Model, third.Model}, []string{fakegemini.Model, fakegemini.FallbackModel, fakegemini.Model})
		equal(t, "violations", server.Violations(), nil)
		equal(t, "requests", len(server.Requests()), 4)
		equal(t, "stand-in signatures", strings.Count(string(server.Requests()[3].Raw), "c2tpcF90aG91Z2h0"), 1)
	}
}

func TestSignaturesOfUnknownOriginCostOneRefusal(t *testing.T) {
	model, server := withFallback(t, []fakegemini.Reply{twoCalls, fakegemini.Overloaded()}, []fakegemini.Reply{1: fakegemini.Say("done")})
	step := stored(t, model, ask())
	step.Model = ""
	equal(t, "answer", stored(t, model, ask(step, resultsOf(step))).Text(), "done")
	equal(t, "violations", server.Violations(), []string{"Corrupted thought signature."})
}

func TestThePrimarysFailureStands(t *testing.T) {
	for name, c := range map[string]struct {
		primary  fakegemini.Reply
		kind     agent.Kind
		requests int
		streamed string
	}{
		"both fail":      {fakegemini.OutOfQuota(), agent.Quota, 2, ""},
		"text has shown": {fakegemini.Say("half").Cut(), agent.Passing, 1, "half"},
		"blocked":        {fakegemini.Finish("SAFETY"), agent.Blocked, 1, ""},
		"wrong setting":  {fakegemini.Fail(403, "no"), agent.Lasting, 1, ""},
	} {
		model, server := withFallback(t, []fakegemini.Reply{c.primary}, []fakegemini.Reply{fakegemini.Fail(404, "retired")})
		var streamed strings.Builder
		_, err := model.Generate(t.Context(), ask(), func(delta string) { streamed.WriteString(delta) })
		equal(t, name+": kind", failure(t, err).Kind, c.kind)
		equal(t, name+": requests", len(server.Requests()), c.requests)
		equal(t, name+": streamed", streamed.String(), c.streamed)
		equal(t, name+": logs the second failure", strings.Contains(failure(t, err).Detail, "retired"), c.requests == 2)
	}
}
