package core

import (
	"cmp"
	"slices"
)

// Outcome is the sum of a run's effects.
type Outcome struct {
	Changed []Act
	// Refused are the acts that were tried in vain, and not done in any later step.
	Refused []Act
	// Blind is why a search or a read failed, if none worked in a later step.
	Blind         string
	Looked, Moved bool
	Plan          *Plan
	Ending        *Ending
	Sources       []Source

	Did, Consulted, Caveats []string
}

// OutcomeOf sums effects, which are grouped by step: a call can make up only for one that the model has seen fail.
func OutcomeOf(steps [][]Effect) (o Outcome) {
	for _, effects := range steps {
		for _, e := range effects {
			o.add(e)
		}
		for _, e := range effects {
			o.Refused, o.Blind = union(o.Refused, e.Refused), cmp.Or(e.Blind, o.Blind)
		}
	}
	return o
}

func (o *Outcome) add(e Effect) {
	o.Changed = union(o.Changed, e.Changed...)
	o.Refused = slices.DeleteFunc(o.Refused, func(act Act) bool { return slices.Contains(e.Changed, act) })
	if e.Looked {
		o.Looked, o.Blind = true, ""
	}
	if e.Did != "" {
		o.Did = append(o.Did, e.Did)
	}
	o.Sources, o.Consulted, o.Caveats = union(o.Sources, e.Sources...), union(o.Consulted, e.Consulted...), union(o.Caveats, e.Caveat)
	o.Plan, o.Ending, o.Moved = cmp.Or(e.Plan, o.Plan), cmp.Or(e.Ending, o.Ending), o.Moved || e.Moved
}

// union appends the values that are neither zero nor there already.
func union[T comparable](set []T, more ...T) []T {
	for _, value := range more {
		if value != *new(T) && !slices.Contains(set, value) {
			set = append(set, value)
		}
	}
	return set
}

// Corrections are what code adds to an answer, since a model may say "Done." after a refusal, in any words
// or language. Claimed are the acts that the answer's wording speaks of as done, though nothing bears that out.
func (o Outcome) Corrections(claimed ...Act) (sentences []string) {
	for _, act := range union(slices.Clone(o.Refused), claimed...) {
		if slices.ContainsFunc(o.Changed, func(done Act) bool { return done.Denial == act.Denial }) {
			act.Denial = "**Not all of this was done:** " + act.What + " was refused."
		}
		sentences = union(sentences, act.Denial)
	}
	return sentences
}
