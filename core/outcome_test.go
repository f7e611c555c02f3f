package core

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
)

var (
	mailing = Act{What: "a mail", Denial: "Nothing was sent."}
	posting = Act{What: "a post", Denial: "Nothing was sent."}
	noting  = Act{What: "a note", Denial: "Nothing was noted."}
)

func did(act Act) Effect { return Effect{Changed: []Act{act}} }

func TestAnOutcomeSumsItsEffects(t *testing.T) {
	a, b, ending := Source{URL: "https://a.example"}, Source{URL: "https://b.example"}, &Ending{Summary: "last"}
	for name, c := range map[string]struct {
		steps [][]Effect
		want  Outcome
	}{
		"nothing":            {[][]Effect{{{}}, nil}, Outcome{}},
		"an act twice":       {[][]Effect{{did(noting), did(noting)}}, Outcome{Changed: []Act{noting}}},
		"blind, then seeing": {[][]Effect{{{Blind: "down"}}, {{Looked: true}}}, Outcome{Looked: true}},
		"seeing, then blind": {[][]Effect{{{Looked: true}}, {{Blind: "down"}}}, Outcome{Looked: true, Blind: "down"}},
		"both in one step":   {[][]Effect{{{Blind: "down"}, {Looked: true}}}, Outcome{Looked: true, Blind: "down"}},
		"the last ending":    {[][]Effect{{{Ending: &Ending{Summary: "first"}}}, {{Ending: ending}, {}}}, Outcome{Ending: ending}},
		"a plan and a move":  {[][]Effect{{{Plan: &Plan{}, Moved: true}}, {{}}}, Outcome{Plan: &Plan{}, Moved: true}},
		"what was read": {
			[][]Effect{{{Sources: []Source{a}, Consulted: []string{"f"}, Caveat: "cut"}}, {{Sources: []Source{b, a}, Consulted: []string{"f"}, Caveat: "cut"}}},
			Outcome{Sources: []Source{a, b}, Consulted: []string{"f"}, Caveats: []string{"cut"}},
		},
		"what was done": {
			[][]Effect{{{Did: "read"}, {}}, {{Did: "read"}}},
			Outcome{Did: []string{"read", "read"}},
		},
	} {
		if got := OutcomeOf(c.steps); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestCorrectionsSayWhatWasNotDone(t *testing.T) {
	partly := func(act Act) string { return fmt.Sprintf("**Not all of this was done:** %s was refused.", act.What) }
	for name, c := range map[string]struct {
		steps   [][]Effect
		claimed Act
		want    []string
	}{
		"done":                     {steps: [][]Effect{{did(mailing)}}},
		"refused, then done":       {steps: [][]Effect{{{Refused: mailing}}, {did(mailing)}}},
		"refused":                  {steps: [][]Effect{{{Refused: mailing}}}, want: []string{mailing.Denial}},
		"done, then refused":       {steps: [][]Effect{{did(mailing)}, {{Refused: mailing}}}, want: []string{partly(mailing)}},
		"both in one step":         {steps: [][]Effect{{{Refused: mailing}, did(mailing)}}, want: []string{partly(mailing)}},
		"a like act was done":      {steps: [][]Effect{{{Refused: mailing}}, {did(posting)}}, want: []string{partly(mailing)}},
		"an unlike act was done":   {steps: [][]Effect{{{Refused: mailing}}, {did(noting)}}, want: []string{mailing.Denial}},
		"like refusals":            {steps: [][]Effect{{{Refused: mailing}, {Refused: posting}}}, want: []string{mailing.Denial}},
		"claimed":                  {claimed: noting, want: []string{noting.Denial}},
		"claimed and refused":      {[][]Effect{{{Refused: noting}}}, noting, []string{noting.Denial}},
		"claimed, another refusal": {[][]Effect{{{Refused: mailing}}}, noting, []string{mailing.Denial, noting.Denial}},
	} {
		if got := OutcomeOf(c.steps).Corrections(c.claimed); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
