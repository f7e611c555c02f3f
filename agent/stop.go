package agent

import "encoding/json"

// Verdict says how a turn goes on.
type Verdict int

// The verdicts, from the weakest to the strongest.
const (
	Continue Verdict = iota
	WrapUp           // one more request, in which the model must answer with what it has
	End              // no further request
)

// Condition is consulted before each request but the first. It must depend on the steps alone,
// so that a resumed turn stops where an uninterrupted one would.
type Condition func(steps []Step) Verdict

// Any returns the strongest verdict of the conditions.
func Any(conditions ...Condition) Condition {
	return func(steps []Step) Verdict {
		verdict := Continue
		for _, condition := range conditions {
			verdict = max(verdict, condition(steps))
		}
		return verdict
	}
}

// MaxSteps wraps up n steps after the latest prompt. The answer is one step more.
func MaxSteps(n int) Condition {
	return func(steps []Step) Verdict { return wrapUpIf(len(sinceAdded(steps)) >= n) }
}

// MaxTokens wraps up once the steps have used n tokens in all.
func MaxTokens(n int) Condition {
	return func(steps []Step) Verdict {
		total := 0
		for _, step := range steps {
			total += step.Reply.Usage.Total()
		}
		return wrapUpIf(total >= n)
	}
}

// Repeated wraps up once a tool has been called n times with the same arguments since the latest prompt.
func Repeated(n int) Condition {
	return func(steps []Step) Verdict {
		seen := map[[2]string]int{}
		for _, step := range sinceAdded(steps) {
			for _, call := range step.Reply.Message.Calls() {
				key := [2]string{call.Name, canonical(call.Args)}
				if seen[key]++; seen[key] >= n {
					return WrapUp
				}
			}
		}
		return Continue
	}
}

func wrapUpIf(reached bool) Verdict {
	if reached {
		return WrapUp
	}
	return Continue
}

// Repeats reports whether two calls ask the same of one tool.
func (c Call) Repeats(other Call) bool {
	return c.Name == other.Name && canonical(c.Args) == canonical(other.Args)
}

// canonical spells equal arguments alike.
func canonical(args json.RawMessage) string {
	if _, normal, err := normalize(args); err == nil {
		return string(normal)
	}
	return string(args)
}
